package trace

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var asyncShape = Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4}

func randomBox(r *rand.Rand) Box {
	b := Box{Address: r.Uint64N(1 << 34), RowBytes: r.Uint32N(300)}
	for i := range r.IntN(maxBoxAxes + 1) {
		b.Axes[i] = Extent{2 + r.Uint32N(3), StrideUnit * r.Uint64N(100)}
	}
	return b
}

// plainLines lists a box's lines byte by byte.
func plainLines(b Box, axis int) (lines []uint32) {
	if axis >= 0 {
		for range max(b.Axes[axis].Count, 1) {
			lines = append(lines, plainLines(b, axis-1)...)
			b.Address += b.Axes[axis].Stride
		}
		return lines
	}
	for address := b.Address; address < b.Address+uint64(b.RowBytes); address++ {
		if address == b.Address || address%LineBytes == 0 {
			lines = append(lines, lineWordOf(address))
		}
		lines[len(lines)-1] |= 1 << (address % LineBytes / SectorBytes)
	}
	return lines
}

func TestBoxesListTheirLines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		b := randomBox(r)
		want := plainLines(b, maxBoxAxes-1)
		var sectors int64
		for _, line := range want {
			sectors += Line(line).sectorCount()
		}
		if got := b.AppendLines(nil); !slices.Equal(got, want) || b.sectors() != sectors {
			t.Fatalf("%+v: got %x and %d sectors, want %x and %d", b, got, b.sectors(), want, sectors)
		}
	}
}

// operandsOf returns the words of each instruction of a warp whose instructions all have some.
func operandsOf(w WarpWork) (operands [][]uint32) {
	for i, stream := 0, w.Stream; w.Path[i] != 0; i++ {
		n := Header(stream[0]).Lines()
		operands, stream = append(operands, stream[1:1+n]), stream[1+n:]
	}
	return operands
}

func finished(t *testing.T, b *Builder) *Trace {
	t.Helper()
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func TestCopiesAndSignalsAreReadAsRecorded(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	copies := make([]Copy, 64) // more than one header can count
	for i := range copies {
		copies[i] = Copy{Box: randomBox(r), Bytes: r.Uint32N(1 << 18), MBarrier: 8 * r.Uint32N(1000), Ranks: uint16(r.Uint32()), Mapped: i%2 == 0}
	}
	expect, arrive := Signal{Kind: ExpectBytes, Offset: 1 << 20, Value: 4096}, Signal{Kind: Arrive, Offset: 8, Value: 1, Remote: true, Rank: 15}
	b := NewBuilder(asyncShape)
	launch := b.Launch(b.NewKernel("k", []Inst{{Class: MBarrier}, {Class: BulkLoad}}, nil), Geometry{GridBlocks: 1, Threads: 32})
	log := launch.NewLog()
	log.MBarrier(0, 3, expect, arrive, expect, arrive)
	log.Bulk(1, 1, copies...)
	launch.AddBlock(0, []*Log{log})
	built := finished(t, b)

	operands := operandsOf(new(BlockReader).Read(built, &built.Launches[0], 0)[0])
	expect.Value, arrive.Value = 8192, 2
	if got := slices.Collect(Signals(operands[0])); !slices.Equal(got, []Signal{expect, arrive}) {
		t.Errorf("got signals %+v", got)
	}
	if got := slices.Collect(Copies(slices.Concat(operands[1:]...))); !slices.Equal(got, copies) {
		t.Errorf("got copies %+v, want %+v", got, copies)
	}
}

func TestTemplatesMoveCopies(t *testing.T) {
	b := NewBuilder(asyncShape)
	launch := b.Launch(b.NewKernel("k", []Inst{{Class: BulkLoad}, {Class: MBarrier}}, nil), Geometry{GridBlocks: 2, Grid: [3]int{2, 1, 1}, Threads: 32})
	first := Copy{Box: Box{Address: 4096, RowBytes: LineBytes, Axes: [4]Extent{{8, 1 << 14}}}, Bytes: 1024}
	wait := Signal{Kind: AwaitPhase, Offset: 16, Value: 1}
	tb := launch.NewTemplate([3]int{})
	tb.BeginWarp()
	tb.BeginLoop()
	tb.Bulk(0, 1, Motion{Offset: AxisX, Step: 2}, first)
	tb.Log.MBarrier(1, 1, wait)
	tb.EndLoop(0, 3)
	tb.EndWarp()
	block := tb.Finish(nil)
	launch.SetBlock(0, block)
	launch.SetBlock(1, block)
	built := finished(t, b)

	l := &built.Launches[0]
	operands := operandsOf(new(BlockReader).Read(built, l, 1)[0])
	last := first
	last.Box.Address += (1 + 2*2) * LineBytes
	if got := slices.Collect(Copies(operands[4])); !slices.Equal(got, []Copy{last}) || !slices.Equal(slices.Collect(Signals(operands[5])), []Signal{wait}) {
		t.Errorf("the last trip has %+v and %x", got, operands[5])
	}
	if want := int64(2 * 3 * 8 * SectorsPerLine); l.ReadSectors != want || l.Total.LoadSectors != want || len(built.Loops(l, 0)) != 0 {
		t.Errorf("%d distinct sectors of %d, want %d; loops %v", l.ReadSectors, l.Total.LoadSectors, want, built.Loops(l, 0))
	}
}

func TestAsyncInstructionsWithoutLanesDoNothing(t *testing.T) {
	b := NewBuilder(asyncShape)
	launch := b.Launch(b.NewKernel("k", []Inst{{Class: AsyncTensor, Work: 100, Writes: []Reg{1}}}, nil), Geometry{GridBlocks: 1, Threads: 32})
	log := launch.NewLog()
	log.Exec(0, 1)
	log.Exec(0, 0)
	launch.AddBlock(0, []*Log{log})
	built := finished(t, b)
	path := new(BlockReader).Read(built, &built.Launches[0], 0)[0].Path
	if second := built.Ops[path[1]]; built.Ops[path[0]].Class != AsyncTensor || second.Class != Nop || second.Waits != 0 {
		t.Errorf("got %+v, then %+v", built.Ops[path[0]], second)
	}
}

func TestBlocksOfClusters(t *testing.T) {
	g := Geometry{Grid: [3]int{4, 4, 1}, Cluster: [3]int{2, 2, 1}}
	var got []int
	for i := range 16 {
		got = append(got, g.BlockOf(i/4, i%4))
		if cluster, rank := g.ClusterOf(got[i]); 4*cluster+rank != i {
			t.Errorf("block %d has rank %d in cluster %d", got[i], rank, cluster)
		}
	}
	if want := []int{0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
