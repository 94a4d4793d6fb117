package sm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// design is an SM and its memory.
type design struct {
	Params
	memory memory.Params
}

// textbook returns an SM with one round-robin scheduler and these round numbers:
//
//	       unit  latency  interval
//	add    int         4         1
//	fma    fp32        4         2
//	sin    sfu        10         4
//	nop    none        1
//	lds    lsu        20         1   shared memory, like sts
//	ld     lsu       100         1   global memory, like st; a store is acknowledged after 50
func textbook() *design {
	d := &design{
		Params{Schedulers: 1, WarpSlots: 8, Policy: "lrr", IssueInterval: 1, BranchCycles: 1, BarrierCycles: 1, LSUInterval: 1},
		memory.Params{
			Queue: 8, BankCycles: 1, SharedLatency: 20, L1Latency: 20, MissRegisters: 64, MissQueue: 64, StoreQueue: 64,
			L2Slices: 1, L2Latency: 50, DRAMLatency: 100, DRAMChannels: 1, ChannelQueues: 1, DRAMQueue: 64,
		},
	}
	d.Classes[trace.IntAdd], d.Classes[trace.FMA] = ClassTiming{IntUnit, 4, 1}, ClassTiming{FP32Unit, 4, 2}
	d.Classes[trace.SFU], d.Classes[trace.Nop] = ClassTiming{SFUUnit, 10, 4}, ClassTiming{NoUnit, 1, 0}
	d.Classes[trace.FP64], d.Classes[trace.Branch] = ClassTiming{FP64Unit, 8, 3}, ClassTiming{NoUnit, 1, 0}
	return d
}

var opcodes = map[string]trace.Class{
	"add": trace.IntAdd, "fma": trace.FMA, "sin": trace.SFU, "dadd": trace.FP64, "nop": trace.Nop, "bar": trace.Barrier, "arrive": trace.Barrier,
	"ld": trace.Load, "lds": trace.Load, "st": trace.Store, "sts": trace.Store, "fence": trace.Fence, "skip": trace.Nop,
	"bra": trace.Branch, "setp": trace.IntAdd,
}

// assemble makes a trace of equal blocks, with a warp for each program. Instructions
// are separated by semicolons: "fma a=bc" writes register a and reads b and c. A warp
// jumps over a skip. "bar 2" waits for two warps, and "lds*4" has a 4-way bank conflict.
func assemble(t *testing.T, blocks int, programs ...string) *trace.Trace {
	t.Helper()
	registers := func(letters string) (list []trace.Reg) {
		for _, letter := range letters {
			list = append(list, trace.Reg(letter-'a'))
		}
		return list
	}
	var code []trace.Inst
	starts := []int{0}
	for _, program := range programs {
		for text := range strings.SplitSeq(program, ";") {
			name, operands, _ := strings.Cut(strings.TrimSpace(text), " ")
			name, _, _ = strings.Cut(name, "*")
			class, ok := opcodes[name]
			if !ok {
				t.Fatalf("no such instruction: %q", text)
			}
			inst := trace.Inst{Class: class, Bytes: 4, SetsGuard: name == "setp", Text: strings.TrimSpace(text), File: "test", Line: len(code) + 1}
			if writes, reads, ok := strings.Cut(operands, "="); ok {
				inst.Writes, inst.Reads = registers(writes), registers(reads)
			}
			code = append(code, inst)
		}
		starts = append(starts, len(code))
	}

	b := trace.NewBuilder(trace.Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 8})
	launch := b.Launch(b.NewKernel("test", slices.Clone(code), nil), trace.Geometry{GridBlocks: blocks, Threads: 32 * len(programs)})
	for block := range blocks {
		var logs []*trace.Log
		for warp := range programs {
			logs = append(logs, launch.NewLog())
			for pc := starts[warp]; pc < starts[warp+1]; pc++ {
				record(logs[warp], pc, &code[pc])
			}
		}
		launch.AddBlock(block, logs)
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func record(log *trace.Log, pc int, inst *trace.Inst) {
	const allLanes = 1<<32 - 1
	name, operands, _ := strings.Cut(inst.Text, " ")
	name, conflict, _ := strings.Cut(name, "*")
	addresses := make([]uint64, 32)
	switch name {
	case "skip":
	case "bar", "arrive":
		warps, _ := strconv.Atoi(operands)
		log.Barrier(pc, allLanes, min(warps, 1), warps, name == "bar")
	case "ld", "st":
		log.Access(pc, trace.Global, allLanes, addresses)
	case "lds", "sts":
		ways, _ := strconv.Atoi(conflict)
		for lane := range ways {
			addresses[lane] = uint64(lane) * 32 * 4
		}
		log.Access(pc, trace.Shared, allLanes, addresses)
	default:
		log.Exec(pc, allLanes)
	}
}

// outcome is all that a run shows.
type outcome struct {
	Counters
	retired  string // the cycle of each block
	deadlock string
	traffic  memory.Counters
}

// run launches a trace's blocks as they fit, from cycle 0, and advances the SM in turns of so many cycles.
func (d *design) run(m *SM, t *trace.Trace, turn int64, observe func(*Issue)) (o outcome) {
	var (
		program Program
		l1      memory.L1
		l2      memory.L2
	)
	l2.Reset(&d.memory, 1)
	l1.Reset(&d.memory, &l2, 0, 0)
	l1.Begin(0)
	program.Decode(t, &d.Params, &d.memory)
	m.Reset(&d.Params, &program, &l1)
	m.Observe(observe)

	l, launched, resident, now := &t.Launches[0], 0, 0, int64(0)
	for {
		for _, ok := m.Retire(now); ok; _, ok = m.Retire(now) {
			o.retired, resident = strings.TrimSpace(fmt.Sprint(o.retired, " ", now)), resident-1
		}
		for ; launched < l.GridBlocks && (resident+1)*l.WarpsPerBlock <= d.WarpSlots; launched, resident = launched+1, resident+1 {
			m.Launch(Block{Index: launched}, nil, now)
		}
		if resident == 0 {
			o.Counters, o.traffic = m.Counters(now+1), l1.Counters
			return o
		}
		if now = m.Run(now + turn); now == Never {
			return outcome{deadlock: Deadlock(m)}
		}
	}
}

// timeline is a block's programs, and the cycles in which their instructions must
// issue on the textbook SM after a change. Warps are separated by " | ".
type timeline struct {
	name     string
	change   func(*design)
	programs string
	want     string
}

func unchanged(*design) {}

// play returns the cycles of a timeline's issues, and checks that observing them changes nothing.
func (c timeline) play(t *testing.T, blocks int) (cycles string, o outcome) {
	t.Helper()
	d, programs := textbook(), strings.Split(c.programs, " | ")
	c.change(d)
	recorded, issues := assemble(t, blocks, programs...), make([]string, blocks*len(programs))
	o = d.run(new(SM), recorded, 1000, func(i *Issue) {
		warp := &issues[i.Block.Index*len(programs)+i.Warp]
		*warp = strings.TrimSpace(fmt.Sprint(*warp, " ", i.Cycle))
	})
	if unobserved := d.run(new(SM), recorded, 1000, nil); unobserved != o {
		t.Errorf("%s: unobserved, got\n%+v, want\n%+v", c.name, unobserved, o)
	}
	return strings.Join(issues, " | "), o
}

func check(t *testing.T, timelines ...timeline) {
	t.Helper()
	for _, c := range timelines {
		if got, _ := c.play(t, 1); got != c.want {
			t.Errorf("%s: %s\n got %s\nwant %s", c.name, c.programs, got, c.want)
		}
	}
}
