package cost_test

import (
	"testing"

	"github.com/smfarm/smfarm/simcore/cost"
)

// Die areas and rated power, from NVIDIA's whitepapers and Wikipedia's list of NVIDIA GPUs.
var boards = []struct {
	preset        string
	dieMM2, watts float64
}{
	{"cc1x", 576, 236}, {"cc20", 529, 250}, {"cc21", 332, 170}, {"k40", 561, 235},
	{"gm204", 398, 165}, {"v100", 815, 250}, {"a100", 826, 400}, {"h100", 814, 700},
}

func TestSMsTakeAPlausibleShareOfEachDie(t *testing.T) {
	for _, board := range boards {
		cfg := chip(t, board.preset)
		area := cost.Default().Area(cfg)
		sms := area.SM * float64(cfg.SMCount)
		t.Logf("%-6s SM %5.2f mm², chip %3.0f mm²; SMs are %.0f%% of that and %.0f%% of the die",
			board.preset, area.SM, area.Chip, 100*sms/area.Chip, 100*sms/board.dieMM2)
		if sms < 0.35*board.dieMM2 || area.Chip > 1.05*board.dieMM2 || sms > 0.75*area.Chip {
			t.Errorf("%s: the SMs should take 35%% to 75%% of the chip, and the chip fit the die", board.preset)
		}
	}
}
