package diagram

import (
	"encoding/xml"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

func load(t *testing.T, name string) preset.Preset {
	t.Helper()
	p, err := preset.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// With SMFARM_UPDATE=1 it draws them again.
func TestPicturesInTheManualAreCurrent(t *testing.T) {
	for _, name := range []string{"cc1x", "cc21", "k40", "h100"} {
		p := load(t, name)
		want := SVG(p.Description, &p.Config)
		path := "../../../docs/img/sm-" + name + ".svg"
		if os.Getenv("SMFARM_UPDATE") != "" {
			if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is stale (%v); run this test with SMFARM_UPDATE=1", path, err)
		}
	}
}

func TestEverySlotAndLaneIsDrawnInsideTheFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c := load(t, "h100").Config
		for _, p := range simcore.Parameters() {
			if random.IntN(2) == 0 {
				_ = p.SetNumber(&c, p.Min+float64(random.IntN(int(min(p.Max-p.Min, 1e5))+1))) // a refused value leaves the preset's
			}
		}
		lanes := 0
		for _, unit := range simcore.Units() {
			if p := c.Pipelines(unit); unit != simcore.TensorUnit {
				lanes += p.Count * p.Lanes
			}
		}
		text := Text(&c)
		if strings.Count(text, "□") != c.WarpSlots || strings.Count(text, "■") != lanes {
			t.Fatalf("want %d slots and %d lanes in\n%s", c.WarpSlots, lanes, text)
		}
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "↕") && utf8.RuneCountInString(line) != textWidth+5 {
				t.Fatalf("a line breaks the frame: %q in\n%s", line, text)
			}
		}
	}
}

func TestTitleStaysText(t *testing.T) {
	p := load(t, "k40")
	var got struct {
		Title string `xml:"title"`
	}
	if err := xml.Unmarshal([]byte(SVG("</title><b>&\x00é", &p.Config)), &got); err != nil {
		t.Fatal(err)
	}
	if want := "</title><b>& é: 4 schedulers, 64 warp slots of 32 threads, 192 fp32 lanes"; got.Title != want {
		t.Errorf("got %q, want %q", got.Title, want)
	}
}
