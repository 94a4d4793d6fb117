package simcore_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Stored timings are reused for as long as ModelVersion stays the same, so the
// same inputs must give the same bits. Even SMFARM_UPDATE does not record a new
// result for old inputs; it only follows a changed preset or kernel.
func TestResultsChangeOnlyWithTheModelVersion(t *testing.T) {
	path := "testdata/results-v" + simcore.ModelVersion + ".txt"
	recorded, _ := os.ReadFile(path) // a new version has none yet
	var current strings.Builder
	for _, name := range workload.ShortBuiltins() {
		for _, chip := range preset.Names() {
			cfg := design(t, chip)
			result, err := simcore.Run(t.Context(), cfg, builtinTrace(t, name, cfg))
			if err != nil {
				t.Fatal(err)
			}
			inputs := fmt.Sprintf("%s %s %.8s/%s ", name, chip, builtin(t, name).Hash(), digest(t, cfg))
			line := fmt.Sprintf("%s%d %s\n", inputs, result.Cycles, digest(t, result))
			if strings.Contains(string(recorded), inputs) && !strings.Contains(string(recorded), line) {
				t.Fatalf("%s on %s has a new result, of %d cycles; raise ModelVersion", name, chip, result.Cycles)
			}
			current.WriteString(line)
		}
	}
	compareFile(t, path, current.String())
}

func digest[T simcore.Config | simcore.Result](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}
