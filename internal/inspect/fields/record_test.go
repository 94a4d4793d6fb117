package fields_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
)

func sample(t *testing.T, workload string, status simcore.Status) fields.Record {
	t.Helper()
	p, err := preset.Load("a100")
	if err != nil {
		t.Fatal(err)
	}
	result := simcore.Result{Status: status}
	if status == simcore.OK {
		result = simcore.Result{
			Status: status, Cycles: 123456789012, Seconds: 1e-7 / 3, IPC: 1.0 / 3, ActiveSMs: 108, ChipGFLOPS: 0.1 + 0.2,
			Stalls: simcore.Stalls{simcore.Issued: 7}, Events: simcore.Events{Flops: 10, FP32Lanes: 5, DRAMReadBytes: 3},
		}
	}
	return fields.New(workload, "abc", p.Config, result, cost.Default())
}

// write returns one record as a CSV row and as a JSON object, both by name.
func write(t *testing.T, r *fields.Record, axes, values []string) (map[string]string, map[string]json.RawMessage) {
	t.Helper()
	text := func(format fields.Format) *bytes.Buffer {
		var out bytes.Buffer
		w := fields.NewWriter(&out, format, axes)
		if err := w.Write(values, r); err != nil {
			t.Fatal(err)
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		return &out
	}
	rows, err := csv.NewReader(text(fields.CSV)).ReadAll()
	if err != nil || len(rows) != 2 {
		t.Fatalf("CSV has %d rows: %v", len(rows), err)
	}
	row := map[string]string{}
	for i, name := range rows[0] {
		row[name] = rows[1][i]
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(text(fields.JSONL).Bytes(), &object); err != nil {
		t.Fatal(err)
	}
	return row, object
}

func TestFormatsHoldTheSameBits(t *testing.T) {
	for _, status := range []simcore.Status{simcore.OK, simcore.Infeasible} {
		r := sample(t, "saxpy", status)
		row, object := write(t, &r, nil, nil)
		for name, raw := range object {
			cell, ok := row[name]
			if raw[0] == '{' || raw[0] == '[' {
				continue
			}
			fromJSON, err := strconv.ParseFloat(string(raw), 64)
			if fromCSV, _ := strconv.ParseFloat(cell, 64); err == nil && ok && fromCSV == fromJSON && fields.Field(name)(&r).Number == fromCSV {
				continue
			}
			if !ok || err == nil || cell != strings.Trim(string(raw), `"`) {
				t.Errorf("%s is %q in CSV and %s in JSON", name, cell, raw)
			}
		}
	}
}

func TestPromisedFieldsArePresent(t *testing.T) {
	r := sample(t, "saxpy", simcore.OK)
	row, object := write(t, &r, nil, nil)
	for name := range strings.FieldsSeq(`config status reason cycles ipc warp_instructions thread_instructions
		blocks_per_sm limiter waves stalls warp_stalls chip_gflops chip_dram_gbps chip_power_w energy_j
		area_mm2 chip_area_mm2 model_version workload_hash config_hash cost_hash`) {
		if object[name] == nil {
			t.Errorf("JSON has no %s", name)
		}
	}
	if row["cycles"] != "123456789012" || row["stalls_issued"] != "7" {
		t.Errorf("counts are not written as integers: %v", row)
	}
}

func TestTextStaysText(t *testing.T) {
	for name, wantCell := range map[string]string{
		"a, \"b\"\n<é>": "a, \"b\"\n<é>",
		"=1+1":          "'=1+1",
		"@sum":          "'@sum",
		"-1.5":          "-1.5",
	} {
		r := sample(t, name, simcore.OK)
		row, object := write(t, &r, []string{"design_name", "schedulers", "policy", "dual_issue"}, []string{name, "4", "gto", "true"})
		if row["workload"] != wantCell || row["design_name"] != wantCell {
			t.Errorf("%q became the cells %q and %q", name, row["workload"], row["design_name"])
		}
		for _, key := range []string{"workload", "design_name"} {
			var got string
			if err := json.Unmarshal(object[key], &got); err != nil || got != name {
				t.Errorf("%q became %s in JSON", name, object[key])
			}
		}
		if got := string(object["schedulers"]) + string(object["policy"]) + string(object["dual_issue"]); got != `4"gto"true` {
			t.Errorf("the axes lost their types: %s", got)
		}
	}
}
