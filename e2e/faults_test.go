package e2e

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/smfarm/smfarm/internal/testenv"
)

// By default each fault strikes once. SMFARM_FAULTS=100 goes on until that many have struck each
// kind of farm, and SMFARM_SEED picks another order and other moments.
var (
	faultCount, _ = strconv.Atoi(os.Getenv("SMFARM_FAULTS"))
	faultSeed, _  = strconv.ParseUint(cmp.Or(os.Getenv("SMFARM_SEED"), "1"), 10, 64)
)

// batchGivenAway is longer than a silent worker keeps its batch.
const batchGivenAway = 10 * time.Second

const ordealSweep = `
name: ordeal
preset: h100
workloads: [saxpy, reduce]
space:
  schedulers: [1, 2, 4]
  warp_slots: [4, 16, 32, 64] # too few for a block at first, so some rows are infeasible
  alu_latency: {from: 2, to: 11, step: 1}
  dram_latency: {from: 300, to: 750, step: 50}
`

var ordeal struct {
	once sync.Once
	want outcome
}

// undisturbed returns the rows of ordealSweep from a plain run on a local farm.
func undisturbed(t *testing.T) outcome {
	ordeal.once.Do(func() {
		u := newUser(t)
		u.run("run", u.write("ordeal.yaml", ordealSweep))
		ordeal.want = u.outcome("ordeal")
	})
	if len(ordeal.want.Results) == 0 {
		t.Fatal("the undisturbed run failed")
	}
	return ordeal.want
}

// A fault breaks something, and returns once it has been repaired or restarted.
type fault struct {
	name   string
	strike func(*rand.Rand)
}

// endure strikes a farm with faults while it works on ordealSweep, again and again if need be. Each
// time the campaign ends, its rows must be those of an undisturbed run.
func endure(u *user, database func() string, faults []fault, want outcome) {
	random := rand.New(rand.NewPCG(faultSeed, 0))
	now := func() status { return progress(u.Context(), database(), "ordeal") }
	begin := func() {
		u.run("submit", u.write("ordeal.yaml", ordealSweep))
		eventually(u, "rows are stored", func() bool { return now().Done > 0 })
	}
	finish := func() {
		eventually(u, "the campaign is done", func() bool { return now().State == "done" })
		u.expect("ordeal", want)
	}

	var struck int
	var slowest time.Duration
	begin()
	for struck < max(faultCount, len(faults)) {
		for _, i := range random.Perm(len(faults)) {
			time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
			if s := now(); s.Done > s.Total/2 { // too little is left for the fault to matter
				finish()
				u.run("delete", "ordeal", "--purge")
				begin()
			}
			faults[i].strike(random)

			repaired := time.Now()
			var before status
			eventually(u, "the database answers", func() bool { before = now(); return before.Total > 0 })
			eventually(u, "work goes on after: "+faults[i].name, func() bool { s := now(); return s.Done > before.Done || s.State == "done" })
			pause := time.Since(repaired)
			struck, slowest = struck+1, max(slowest, pause)
			u.Logf("%3d  %-42s at %4d of %d rows; more after %4.1f s", struck, faults[i].name, before.Done, before.Total, pause.Seconds())
		}
	}
	finish()
	u.Logf("seed %d: %d faults, and work went on within %.1f s", faultSeed, struck, slowest.Seconds())
}

func outage(random *rand.Rand) { time.Sleep(time.Duration(random.IntN(2000)) * time.Millisecond) }

// fillUntilItHurts keeps a disk full until the campaign has gone without a new row for a while.
func fillUntilItHurts(u *user, d disk, database func() string) {
	defer d.fill()()
	last, since := -1, time.Now()
	eventually(u, "the full disk stops the campaign", func() bool {
		if done := progress(u.Context(), database(), "ordeal").Done; done != last {
			last, since = done, time.Now()
		}
		return time.Since(since) > 3*time.Second
	})
}

func TestClusterEnduresFaults(t *testing.T) {
	t.Parallel()
	testenv.Root(t)
	want := undisturbed(t)
	c := startCluster(t)
	database := func() string { return c.socketURL }
	restart := func(random *rand.Rand, whileDown func(), victims ...*process) {
		for _, victim := range victims {
			victim.kill()
		}
		whileDown()
		outage(random)
		for _, victim := range victims {
			victim.start()
		}
		c.revivePostgres()
	}
	anyWorker := func(random *rand.Rand) *process { return c.workers[random.IntN(len(c.workers))] }
	nothing := func() {}

	endure(c.user, database, []fault{
		{"kill a worker", func(r *rand.Rand) { restart(r, nothing, anyWorker(r)) }},
		{"kill Temporal", func(r *rand.Rand) { restart(r, nothing, c.temporal) }},
		{"kill Postgres", func(r *rand.Rand) { restart(r, nothing, c.postgres) }},
		{"kill everything", func(r *rand.Rand) {
			restart(r, nothing, slices.Concat(c.workers, []*process{c.temporal, c.postgres})...)
		}},
		{"delete Temporal's state", func(r *rand.Rand) {
			restart(r, func() {
				must(t, os.RemoveAll(c.temporalDir))
				must(t, os.Mkdir(c.temporalDir, 0o700))
			}, c.temporal)
		}},
		{"drain a worker", func(r *rand.Rand) {
			worker := anyWorker(r)
			worker.stop()
			worker.start()
		}},
		{"freeze a worker past its batch", func(r *rand.Rand) {
			worker := anyWorker(r)
			worker.signal(syscall.SIGSTOP)
			time.Sleep(batchGivenAway)
			worker.signal(syscall.SIGCONT)
		}},
		{"cut the network", func(r *rand.Rand) {
			cut := r.Perm(len(c.workers))[:2+r.IntN(2)]
			for _, worker := range cut {
				c.connect(worker, false)
			}
			time.Sleep(batchGivenAway)
			for _, worker := range cut {
				c.connect(worker, true)
			}
		}},
		{"fill Postgres's disk", func(*rand.Rand) {
			fillUntilItHurts(c.user, c.disk, database)
			c.revivePostgres()
		}},
	}, want)

	for _, worker := range c.workers {
		if !worker.running() || strings.Contains(worker.log(), clusterPassword) {
			t.Error("a worker gave up, or logged the password")
		}
	}
}

// The local farm repairs itself: nobody restarts its servers here.
func TestLocalFarmEnduresFaults(t *testing.T) {
	t.Parallel()
	testenv.Root(t)
	want := undisturbed(t)
	u, d := newUser(t), mountDisk(t)
	u.dataDir = filepath.Join(d.path, "farm")
	host := u.start("up", "--jobs", "1")
	host.await("is ready")
	guest := u.start("worker", "--jobs", "1")
	guest.await("is ready")
	killPostgres := func() {
		text, err := os.ReadFile(filepath.Join(u.dataDir, "postgres", "data", "postmaster.pid"))
		must(t, err)
		pid, err := strconv.Atoi(strings.Fields(string(text))[0])
		must(t, err)
		must(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	restartBoth := func(whileDown func()) {
		host.kill()
		guest.kill()
		whileDown()
		host.start()
		eventually(t, "Postgres is back", func() bool { return progress(t.Context(), u.localDatabase(), "ordeal").Total > 0 })
		guest.start()
	}

	endure(u, u.localDatabase, []fault{
		{"kill the process that hosts Temporal", func(r *rand.Rand) {
			host.kill()
			outage(r)
			host.start()
			host, guest = guest, host
		}},
		{"kill Postgres", func(*rand.Rand) { killPostgres() }},
		{"kill everything, delete Temporal's state", func(*rand.Rand) {
			killPostgres()
			restartBoth(func() { must(t, os.RemoveAll(filepath.Join(u.dataDir, "temporal"))) })
		}},
		{"fill the data directory's disk", func(*rand.Rand) { fillUntilItHurts(u, d, u.localDatabase) }},
	}, want)

	guest.stop()
	host.stop()
}

func TestBadSimulationsFailAlone(t *testing.T) {
	t.Parallel()
	const sweep = `
name: hazards
preset: h100
workloads: [saxpy]
space:
  alu_latency: [4, 5, 6, 7]
  cycle_limit: [1000, 100000000]
`
	u := newUser(t)
	file := u.write("hazards.yaml", sweep)
	worker := u.with("SMFARM_PANIC_AT=alu_latency=5,cycle_limit=100000000", "SMFARM_KILL_AT=alu_latency=6,cycle_limit=100000000").start("up")
	worker.await("is ready")
	u.run("submit", file)
	deaths := 0
	eventually(t, "the campaign is done", func() bool {
		if !worker.running() {
			deaths++
			worker.start()
		}
		return progress(t.Context(), u.localDatabase(), "hazards").State == "done"
	})
	if deaths < 1 || deaths > 5 {
		t.Errorf("the worker died %d times; want a few", deaths)
	}
	check := func(sabotaged ...string) {
		t.Helper()
		for _, r := range u.outcome("hazards").Results {
			fails := r["cycle_limit"] == "1000" || slices.Contains(sabotaged, r["alu_latency"])
			if (r["status"] == "failed") != fails || (r["reason"] != "") != fails {
				t.Errorf("alu_latency=%s cycle_limit=%s: %s %q", r["alu_latency"], r["cycle_limit"], r["status"], r["reason"])
			}
		}
	}
	check("5", "6")

	worker.stop()
	worker = u.start("up")
	u.run("retry", "hazards")
	eventually(t, "the retry is done", func() bool { return progress(t.Context(), u.localDatabase(), "hazards").State == "done" })
	check()
	worker.stop()
}
