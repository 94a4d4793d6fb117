package simcore_test

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

// row is a line of a CSV file, by column name.
type row map[string]string

func readRows(t testing.TB, path string) []row {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil || len(lines) < 2 {
		t.Fatalf("%s has %d lines: %v", path, len(lines), err)
	}
	rows := make([]row, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = row{}
		for column, name := range lines[0] {
			rows[i][name] = line[column]
		}
	}
	return rows
}

func (r row) number(t testing.TB, column string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (r row) int(t testing.TB, column string) int {
	t.Helper()
	return int(r.number(t, column))
}

// design returns a preset with settings such as "schedulers=2".
func design(t testing.TB, name string, settings ...string) simcore.Config {
	t.Helper()
	p, err := preset.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, setting := range settings {
		parameter, value, _ := strings.Cut(setting, "=")
		if err := p.Config.Set(parameter, value); err != nil {
			t.Fatal(err)
		}
	}
	return p.Config
}

// occupancy.csv holds the answers of cudaOccMaxActiveBlocksPerMultiprocessor in
// NVIDIA's cuda_occupancy.h (CUDA 13.2), with every limiter that binds.
func TestOccupancyMatchesNVIDIA(t *testing.T) {
	chips := map[string]simcore.Config{}
	for _, r := range readRows(t, "testdata/occupancy.csv") {
		cfg, ok := chips[r["chip"]]
		if !ok {
			cfg = design(t, r["chip"])
			chips[r["chip"]] = cfg
		}
		got := cfg.Occupancy(simcore.Block{
			Threads: r.int(t, "threads"), Registers: r.int(t, "registers"), SharedBytes: r.int(t, "shared_bytes"), Barriers: 1,
		})
		if got.BlocksPerSM != r.int(t, "blocks_per_sm") || !slices.Contains(strings.Split(r["limiter"], "+"), string(got.Limiter)) {
			t.Errorf("%v: got %+v", r, got)
		}
	}
}

// Compute capability 1.3 gives a block its registers at once, for an even number
// of warps and in units of 512: 3 warps of 17 registers take 2,560 of 16,384.
func TestOccupancyByBlock(t *testing.T) {
	cfg := design(t, "cc1x")
	got := cfg.Occupancy(simcore.Block{Threads: 96, Registers: 17})
	if want := (simcore.Occupancy{BlocksPerSM: 6, Limiter: simcore.ByRegisters, WarpsPerSM: 18}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
