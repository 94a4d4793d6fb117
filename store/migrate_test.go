package store_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

func TestManyCanOpenANewDatabaseAtOnce(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	var openers sync.WaitGroup
	for range 4 {
		openers.Go(func() {
			db, err := store.Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	openers.Wait()
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	b.SQL("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	if _, err := store.Open(t.Context(), b.URL); err == nil || store.IsOutage(err) || !strings.Contains(err.Error(), "newer than this program") {
		t.Errorf("got %v", err)
	}
}

// describeSchema lists every column, index and constraint.
const describeSchema = `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
	SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable) FROM information_schema.columns WHERE table_schema = 'public'
	UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
	UNION ALL SELECT conname FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n') l (line)`

// TestStoredDatabasesMigrateWhole opens a dump from each release. Never change one; add the next with
//
//	SMFARM_RECORD=v2 go test ./store -run Record
func TestStoredDatabasesMigrateWhole(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob(filepath.Join("testdata", "*.sql"))
	if len(dumps) == 0 {
		t.Fatal("no stored databases", err)
	}
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dump, err := os.ReadFile(path)
			campaigntest.Check(t, err)
			want, err := os.ReadFile(strings.TrimSuffix(path, ".sql") + ".txt")
			campaigntest.Check(t, err)
			url := testenv.Postgres(t)
			campaigntest.SQL(t, url, string(dump))

			b := campaigntest.At(t, url)
			if diff := cmp.Diff(campaigntest.New(t).SQL(describeSchema), b.SQL(describeSchema)); diff != "" {
				t.Errorf("the migrated schema differs from a new one:\n%s", diff)
			}
			if diff := cmp.Diff(string(want), contents(t, b)); diff != "" {
				t.Errorf("the contents have changed:\n%s", diff)
			}

			// A campaign that was in flight ends, from its stored plan and files alone.
			unfinished, err := b.DB.FindRevision(t.Context(), "in flight", 0)
			campaigntest.Check(t, err)
			resumed, err := b.Open(unfinished).Restart(t.Context())
			campaigntest.Check(t, err)
			if p := b.Progress(b.Finish(b.Open(resumed.Revision))); p.State != store.Done || p.OK != 8 {
				t.Errorf("it ended as %+v", p)
			}
		})
	}
}

// contents returns what a user can read of every revision, through the program and through the views.
func contents(t *testing.T, b *campaigntest.Bench) string {
	t.Helper()
	var text strings.Builder
	revisions, err := b.DB.List(t.Context(), true)
	campaigntest.Check(t, err)
	for _, p := range revisions {
		fmt.Fprintln(&text, p.Name, p.Revision, p.State, p.Total, p.Done, p.Reused, p.Infeasible, p.Failed)
		revision, err := b.DB.FindRevision(t.Context(), p.Name, p.Revision)
		campaigntest.Check(t, err)
		c := b.Open(revision)
		for _, r := range b.Records(c) {
			fmt.Fprintf(&text, "\t%s %d %d %s %q %d %v %d %v\n", r.Workload, r.Config.Schedulers, r.Config.WarpSlots,
				r.Status, r.Reason, r.Cycles, r.IPC, r.Stalls[simcore.StallMemory], r.Events.Flops)
		}
		for _, d := range b.Designs(c) {
			fmt.Fprintln(&text, "\tdesign", d.Number, d.Status, d.Speedup, d.ChipAreaMM2, d.EnergyJ, d.Pareto, d.Knee)
		}
	}
	fmt.Fprintln(&text, b.SQL(`SELECT string_agg(concat_ws(' ', campaign, design, params, workload, cycles, blocks_per_sm), E'\n'
		ORDER BY revision_id, design, workload) FROM results`))
	return text.String()
}

func TestRecordDatabase(t *testing.T) {
	release := os.Getenv("SMFARM_RECORD")
	if release == "" {
		t.Skip("SMFARM_RECORD does not name a release to record")
	}
	const sweep = "{name: %s, preset: h100, workloads: [compute.yaml, stream.yaml], finalists: 2, space: {%s}}"
	b := campaigntest.New(t)
	b.Finish(b.Submit(fmt.Sprintf(sweep, "finished", "schedulers: [1, 4], warp_slots: [2, 64]")))
	b.Finish(b.Submit(fmt.Sprintf(sweep, "finished", "schedulers: [1, 4], cycle_limit: [10, 10000000000]")))
	c := b.Submit(fmt.Sprintf(sweep, "in flight", "schedulers: [2, 8], warp_slots: [8, 64]"))
	span, err := c.Advance(t.Context(), b.Pool.Run)
	campaigntest.Check(t, err)
	b.Fill(c, 0, span)

	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", b.URL).Output()
	campaigntest.Check(t, err)
	// Comments, blank lines, psql's commands and the settings of one version of Postgres.
	dump = regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|)\n`).ReplaceAll(dump, nil)
	path := filepath.Join("testdata", release)
	campaigntest.Check(t, os.WriteFile(path+".sql", dump, 0o666))
	campaigntest.Check(t, os.WriteFile(path+".txt", []byte(contents(t, b)), 0o666))
}
