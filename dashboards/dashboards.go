// Package dashboards builds smfarm's four Grafana dashboards, and exports or uploads them.
//
// They use core panels only. Their SQL is package store's.
package dashboards

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// Fixed ids keep links and bookmarks working, and make a repeated upload replace the last one.
const (
	folderUID     = "smfarm"
	dataSourceUID = "smfarm"

	campaignsUID = "smfarm-campaigns"
	spaceUID     = "smfarm-design-space"
	designUID    = "smfarm-design"
	hidingUID    = "smfarm-latency-hiding"

	tag = "smfarm"
)

// A page is one dashboard.
type page struct {
	uid, title, description string
	refresh                 string
	variables               []variable
	panels                  []panel
}

func pages() []page { return []page{campaignsPage(), spacePage(), designPage(), hidingPage()} }

// Export writes each dashboard as a JSON file into dir, which it creates, and returns the paths.
func Export(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var paths []string
	for _, page := range pages() {
		model, err := page.marshal()
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, page.uid+".json")
		if err := os.WriteFile(path, append(model, '\n'), 0o644); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// CampaignURL is the page of a campaign in the Grafana at base, or of the newest if campaign is "".
func CampaignURL(base, campaign string) string {
	page := strings.TrimRight(base, "/") + "/d/" + campaignsUID
	if campaign == "" {
		return page
	}
	return page + "?var-campaign=" + url.QueryEscape(campaign)
}

func (p page) marshal() ([]byte, error) {
	board := dashboard.NewDashboardBuilder(p.title).Uid(p.uid).Description(p.description).
		Tags([]string{tag}).Readonly().Refresh(p.refresh).Time("now-1h", "now").
		Link(dashboard.NewDashboardLinkBuilder("smfarm").Type(dashboard.DashboardLinkTypeDashboards).
			Tags([]string{tag}).IncludeVars(true))
	if p.refresh == "" { // on the live page it holds the refresh control
		board.Timepicker(dashboard.NewTimePickerBuilder().Hidden(true))
	}
	for _, v := range p.variables {
		board.WithVariable(v)
	}
	for i, panel := range p.panels {
		board.WithPanel(panel.builder().Id(uint32(i + 1)))
	}
	model, err := board.Build()
	if err != nil {
		return nil, fmt.Errorf("dashboard %s: %w", p.title, err)
	}
	model.Links[0].Placement = nil // the SDK's default hides the links in a menu
	return json.MarshalIndent(model, "", "  ")
}
