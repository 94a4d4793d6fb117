package trace

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const allLanes = 1<<32 - 1

var volta = Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4, L1TagBanks: 4}

func lanes(address func(lane uint64) uint64) []uint64 {
	addresses := make([]uint64, 32)
	for lane := range addresses {
		addresses[lane] = address(uint64(lane))
	}
	return addresses
}

func stride(base, step uint64) []uint64 {
	return lanes(func(lane uint64) uint64 { return base + lane*step })
}

// build makes a trace of one-warp blocks.
func build(t *testing.T, code []Inst, lowering *Lowering, g Geometry, record func(block int, log *Log)) *Trace {
	t.Helper()
	b := NewBuilder(volta)
	g.Threads = 32
	launch := b.Launch(b.NewKernel("k", code, lowering), g)
	log := launch.NewLog()
	for block := range g.GridBlocks {
		record(block, log)
		launch.AddBlock(block, []*Log{log})
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func (t *Trace) path(warp int) (ops []Op) {
	for _, index := range t.Paths[t.Launches[0].Warps[warp].Path:] {
		if index == 0 {
			break
		}
		ops = append(ops, t.Ops[index])
	}
	return ops
}

func TestCoalescingAndBanks(t *testing.T) {
	type outcome struct{ passes, conflicts, collisions, lines, sectors int }
	for _, c := range []struct {
		name      string
		class     Class
		space     Space
		bytes     uint8
		addresses []uint64
		want      outcome
	}{
		{"a whole line", Load, Global, 4, stride(0, 4), outcome{1, 0, 0, 1, 4}},
		{"off by a word", Load, Global, 4, stride(4, 4), outcome{1, 0, 0, 2, 5}},
		{"doubles go by halves", Load, Global, 8, stride(0, 8), outcome{2, 0, 0, 2, 8}},
		{"one bank", Load, Global, 4, stride(0, 128), outcome{32, 0, 0, 32, 32}},
		{"tags, four at a time", Load, Global, 4, stride(0, 132), outcome{8, 0, 0, 32, 32}},
		{"shared broadcast", Load, Shared, 4, stride(8, 0), outcome{1, 0, 0, 0, 0}},
		{"shared, two-way", Load, Shared, 4, stride(0, 8), outcome{2, 1, 0, 0, 0}},
		{"shared column", Load, Shared, 4, stride(0, 128), outcome{32, 31, 0, 0, 0}},
		{"shared padded column", Load, Shared, 4, stride(0, 132), outcome{1, 0, 0, 0, 0}},
		{"shared bytes share words", Load, Shared, 1, stride(0, 1), outcome{1, 0, 0, 0, 0}},
		{"shared vectors", Load, Shared, 16, stride(0, 16), outcome{4, 0, 0, 0, 0}},
		{"shared vector broadcast", Load, Shared, 16, stride(0, 0), outcome{2, 0, 0, 0, 0}},
		{"atomics on one word", Atomic, Shared, 4, stride(0, 0), outcome{1, 0, 31, 0, 0}},
		{"local words interleave", Load, Local, 4, stride(40, 0), outcome{1, 0, 0, 1, 4}},
		{"constants serialise", Load, Constant, 4, lanes(func(l uint64) uint64 { return l % 3 * 4 }), outcome{3, 0, 0, 1, 1}},
	} {
		built := build(t, []Inst{{Class: c.class, Bytes: c.bytes}}, nil, Geometry{GridBlocks: 1, PerSM: true},
			func(_ int, log *Log) { log.Access(0, c.space, allLanes, c.addresses) })
		h := Header(built.Stream[0])
		got := outcome{int(h.Passes()), int(h.Conflicts()), int(h.Collisions()), h.Lines(), 0}
		for _, word := range built.Stream[1:] {
			for mask := Line(word).Sectors(); mask != 0; mask &= mask - 1 {
				got.sectors++
			}
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

// Waiting on slots must hold each instruction up exactly as long as waiting on
// its registers would, while there are fewer registers than slots, and never less.
func TestSlotsStandForRegisters(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		registers := 2 + r.IntN(2*Slots)
		code, latency := make([]Inst, 300), make([]int, 300)
		for i := range code {
			code[i], latency[i] = Inst{Class: FP32, Writes: []Reg{Reg(r.IntN(registers))}}, 1+r.IntN(100)
			for range r.IntN(2) * r.IntN(5) {
				code[i].Reads = append(code[i].Reads, Reg(r.IntN(registers)))
			}
		}
		built := build(t, code, nil, Geometry{GridBlocks: 1}, func(_ int, log *Log) {
			for i := range code {
				log.Exec(i, allLanes)
			}
		})

		byRegister, bySlot := make([]int, registers), [Slots]int{}
		now := 0
		for i, op := range built.path(0) {
			want, got := now+1, now+1
			for _, reg := range slices.Concat(code[i].Reads, code[i].Writes) {
				want = max(want, byRegister[reg])
			}
			for slot, ready := range bySlot {
				if op.Waits>>slot&1 != 0 {
					got = max(got, ready)
				}
			}
			if got < want || got > want && registers < Slots-2 {
				t.Fatalf("seed %d: instruction %d issues at %d, want %d", seed, i, got, want)
			}
			now = got
			byRegister[code[i].Writes[0]], bySlot[op.Post] = now+latency[i], now+latency[i]
		}
	}
}

func TestAsyncWaitLeavesTheNewestGroups(t *testing.T) {
	code := []Inst{{Class: AsyncCommit}, {Class: AsyncCommit}, {Class: AsyncWait, Work: 1}, {Class: AsyncWait}}
	ops := build(t, code, nil, Geometry{GridBlocks: 1}, func(_ int, log *Log) {
		for i := range code {
			log.Exec(i, allLanes)
		}
	}).path(0)
	if ops[2].Waits != 1<<ops[0].Post || ops[3].Waits != 1<<ops[1].Post {
		t.Errorf("got %+v", ops)
	}
}

func TestWarpsShareAPathAndCountTheirOwnLanes(t *testing.T) {
	code := []Inst{{Class: FMA, Flops: 2}, {Class: Branch}}
	built := build(t, code, nil, Geometry{GridBlocks: 3}, func(block int, log *Log) {
		for range 1 + block/2 {
			log.Exec(0, 1<<(block+1)-1)
			log.Exec(1, 0)
		}
	})
	l := &built.Launches[0]
	if l.Warps[0].Path != l.Warps[1].Path || l.Warps[0].Path == l.Warps[2].Path {
		t.Errorf("paths: %+v", l.Warps)
	}
	if l.Total.Instructions != 8 || l.Total.ThreadInstructions() != 1+2+6 || l.Total.Flops != 18 {
		t.Errorf("total: %+v", l.Total)
	}
	if loop := built.path(2); loop[1].Jump || !loop[2].Jump {
		t.Errorf("only the loop's second trip starts with a jump: %+v", loop)
	}
}

func TestLoweringMovesAccessesWithTheirInstructions(t *testing.T) {
	source := []Inst{{Class: Move}, {Class: Load, Bytes: 4}, {Class: Load, Bytes: 4}}
	lowering := &Lowering{Code: []Inst{{Class: Load}, {Class: IntAdd}, {Class: Load}}, From: []int{2, 1, 1}, Regions: []int{0}}
	built := build(t, source, lowering, Geometry{GridBlocks: 1}, func(_ int, log *Log) {
		log.Exec(0, allLanes)
		log.Access(1, Shared, allLanes, stride(0, 4))
		log.Access(2, Shared, allLanes, stride(0, 8))
	})
	if ops := built.path(0); len(ops) != 3 || len(built.Stream) != 2 || Header(built.Stream[0]).Passes() != 2 {
		t.Errorf("got %+v with stream %x", ops, built.Stream)
	}
}

// Blocks 0 to 5 load a line of their own and one that all load, and store to their neighbour's.
// Block 2 loads with a stride, and block 6 does nothing.
func TestKindsCountsAndAccesses(t *testing.T) {
	const far = AddressSpace - 8*LineBytes
	code := []Inst{{Class: Load, Bytes: 4}, {Class: Barrier}, {Class: Store, Bytes: 4}, {Class: Atomic, Bytes: 4}}
	built := build(t, code, nil, Geometry{GridBlocks: 7}, func(block int, log *Log) {
		if block == 6 {
			return
		}
		log.Access(0, Global, allLanes, stride(far+uint64(block)*LineBytes, 4))
		log.Access(0, Shared, allLanes, stride(0, 8))
		log.Barrier(1, allLanes, 3, 300, true)
		log.Access(0, Local, allLanes, stride(0, 0))
		log.Access(0, Global, allLanes, stride(0, map[bool]uint64{true: 8, false: 4}[block == 2]))
		log.Access(2, Global, 0xff, stride(far+uint64(block+1)*LineBytes, 4))
		log.Access(3, Global, allLanes, stride(4096, 0))
	})
	l := &built.Launches[0]
	var kinds []int
	for block := range l.GridBlocks {
		kinds = append(kinds, built.BlockKind(l, block))
	}
	if want := []int{0, 0, 1, 0, 0, 0, 2}; !slices.Equal(kinds, want) || l.Kinds != 3 {
		t.Errorf("%d kinds %v, want %v", l.Kinds, kinds, want)
	}
	if c := built.BlockCounts(l, 1); c.LoadSectors != 8 || c.StoreSectors != 1 || c.AtomicOps != 32 || c.BankPasses != 7 {
		t.Errorf("counts %+v", c)
	}
	if want := int64(6*4 - 5 + 8); l.ReadSectors != want || built.Lines != far/LineBytes+7 {
		t.Errorf("%d sectors read, want %d; %d lines", l.ReadSectors, want, built.Lines)
	}
	var r BlockReader
	var got [][2]int64
	for _, a := range r.Accesses(built, l, 1, nil) {
		got = append(got, [2]int64{a.Position, int64(a.Line.Number())})
	}
	if want := [][2]int64{{0, far/LineBytes + 1}, {4, 0}, {5, far/LineBytes + 2}, {6, 32}}; !slices.Equal(got, want) {
		t.Errorf("accesses %v, want %v", got, want)
	}
	if a := Arrival(r.Read(built, l, 1)[0].Stream[3]); a.ID() != 3 || a.Warps() != 300 || !a.Waits() {
		t.Errorf("arrival %#x", a)
	}
}
