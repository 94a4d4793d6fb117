package dashboards

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// strictly decodes a dashboard as the foundation SDK does, refusing what it does not know.
func strictly(text []byte) error {
	var board dashboard.Dashboard
	err := board.UnmarshalJSONStrict(text)
	// Valid input yields an empty list of errors, not nil.
	if list, ok := errors.AsType[cog.BuildErrors](err); err != nil && (!ok || len(list) > 0) {
		return err
	}
	return board.Validate()
}

func exported(t *testing.T) (texts []string) {
	plugins.RegisterDefaultPlugins()
	paths, err := Export(t.TempDir())
	if err != nil || len(paths) != 4 {
		t.Fatalf("Export = %v, %v; want four files", paths, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestExportPassesStrictValidation(t *testing.T) {
	for _, text := range exported(t) {
		if err := strictly([]byte(text)); err != nil {
			t.Error(err)
		}
		for _, key := range []string{`"gridPos"`, `"showHeader"`} {
			if err := strictly([]byte(strings.Replace(text, key, `"misspelt"`, 1))); err == nil {
				t.Errorf("the validation accepts a misspelt %s", key)
			}
		}
	}
}

func TestPanelsAreCoreAndExplained(t *testing.T) {
	core := []string{"barchart", "stat", "table", "xychart"}
	for _, text := range exported(t) {
		var board dashboard.Dashboard
		if err := json.Unmarshal([]byte(text), &board); err != nil {
			t.Fatal(err)
		}
		for _, item := range board.Panels {
			p := item.Panel
			if !slices.Contains(core, p.Type) || !strings.HasSuffix(*p.Title, "?") || *p.Description == "" ||
				*p.FieldConfig.Defaults.Unit == "" || p.GridPos.X+p.GridPos.W > full {
				t.Errorf("%s: %q must be a core panel inside the grid, with a question, a description and a unit", *board.Title, *p.Title)
			}
		}
		if strings.Contains(text, string(dashboard.DashboardLinkPlacementInControlsMenu)) {
			t.Errorf("%s hides its links to the other dashboards in a menu", *board.Title)
		}
	}
}

func TestVariablesAndLinksLeadSomewhere(t *testing.T) {
	variable, target := regexp.MustCompile(`\$\{?([a-z]\w*)`), regexp.MustCompile(`"/d/([\w-]+)`)
	for _, text := range exported(t) {
		for _, match := range variable.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(text, `"name": "`+match[1]+`"`) {
				t.Errorf("variable %s is used but not defined", match[1])
			}
		}
		for _, match := range target.FindAllStringSubmatch(text, -1) {
			if !slices.ContainsFunc(pages(), func(p page) bool { return p.uid == match[1] }) {
				t.Errorf("a link leads to the unknown dashboard %s", match[1])
			}
		}
	}
}

func TestCampaignURLQuotesTheName(t *testing.T) {
	got := CampaignURL("https://example.com/grafana/", "a&b #1")
	if want := "https://example.com/grafana/d/smfarm-campaigns?var-campaign=a%26b+%231"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
