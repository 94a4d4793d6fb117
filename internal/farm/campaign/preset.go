package campaign

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Preset returns the design with a number, or the recommended one for "knee", as a preset.
// Where the baseline stands, that is the baseline. Software is no part of a preset, so it comes apart.
func (c *Campaign) Preset(ctx context.Context, which string) (preset.Preset, workload.Software, error) {
	refuse := func(err error) (preset.Preset, workload.Software, error) {
		return preset.Preset{}, workload.Software{}, err
	}
	number, err := strconv.ParseInt(which, 10, 62)
	switch {
	case strings.EqualFold(which, "knee"):
		findings, err := c.Findings(ctx)
		switch {
		case err != nil:
			return refuse(err)
		case findings == nil || len(findings.Best) == 0:
			return refuse(input.Errorf("campaign %q recommends no design, as it is not finished or has ranked none", c.Plan.Name))
		case findings.KneeNumber == baseline:
			description := fmt.Sprintf("The baseline %s, which stands in campaign %s", c.Plan.Preset, c.Plan.Name)
			return preset.Preset{Description: description, Config: c.Plan.Base}, workload.Software{}, nil
		}
		number = findings.KneeNumber
	case err != nil || number < 1:
		return refuse(input.Errorf("--as-preset takes the number of a design, or knee, and not %q", which))
	}
	found, err := c.Numbered(ctx, number)
	if err != nil {
		return refuse(err)
	}
	if len(found) == 0 {
		return refuse(input.Errorf("campaign %q has no design %s", c.Plan.Name, which))
	}
	design := c.Plan.Design(found[0].Design)
	if design.Invalid != "" {
		return refuse(input.Errorf("design %s is not valid: %s", which, design.Invalid))
	}
	return preset.Preset{Description: fmt.Sprintf("Design %d of campaign %s", number, c.Plan.Name), Config: design.Config}, design.Software, nil
}
