package cost_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/internal/validation"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// rooflineWatts simulates a kernel that does 4 + 4*fmaSteps flops for every 16 bytes.
func rooflineWatts(t *testing.T) func(cfg simcore.Config, fmaSteps int) float64 {
	runner, err := validation.NewRunner(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	return func(cfg simcore.Config, fmaSteps int) float64 {
		result, err := runner.Roofline(t.Context(), cfg, fmaSteps)
		if err != nil {
			t.Fatal(err)
		}
		return cost.Default().Energy(cfg, &result).Watts
	}
}

// The measurements are from RRZE-HPC's gpu-benches. Only every fourth is
// simulated, unless the test is verbose.
func TestPowerFollowsMeasuredRooflines(t *testing.T) {
	file, err := os.Open(testenv.Shared(t, "silicon", "roofline.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	column := func(row []string, name string) int {
		n, err := strconv.Atoi(row[slices.Index(rows[0], name)])
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	watts := rooflineWatts(t)
	const a100 = "a100-sxm4-40gb"
	for _, gpu := range []string{a100, "gh200"} {
		cfg, err := validation.Design(gpu)
		if err != nil {
			t.Fatal(err)
		}
		var total, worst, n float64
		for i, row := range rows {
			if row[0] == gpu && (i%4 == 1 || testing.Verbose()) {
				miss := math.Abs(watts(cfg, column(row, "fma_steps"))/float64(column(row, "board_watts")) - 1)
				total, worst, n = total+miss, max(worst, miss), n+1
			}
		}
		t.Logf("%s: mean error %.1f%%, worst %.1f%%, over %v runs", gpu, 100*total/n, 100*worst, n)
		if n == 0 || total/n > 0.2 && gpu == a100 {
			t.Errorf("%s: the mean error passes 20%%", gpu)
		}
	}
}

func TestAnFMALoopStaysWithinRatedPower(t *testing.T) {
	const nearlyAllFMAs = 1024
	watts := rooflineWatts(t)
	for _, board := range boards {
		got := watts(chip(t, board.preset), nearlyAllFMAs)
		t.Logf("%-6s %3.0f W of a rated %.0f W", board.preset, got, board.watts)
		least := 0.4 * board.watts
		if board.preset == "h100" {
			least = 300
		}
		if got < least || got > board.watts {
			t.Errorf("%s draws %.0f W, want %.0f to %.0f W", board.preset, got, least, board.watts)
		}
	}
}
