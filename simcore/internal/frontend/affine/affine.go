// Package affine makes the trace of a launch without executing it. It computes only the kernel's
// slice, the instructions that branches and addresses depend on, and only in a few blocks.
//
// One block, the origin of a template, is executed. Beside its value, each register carries a
// variation: how much greater it is in another block, as a function of that block's position.
// Sums, products and divisions of variations are variations again. Where a result would not follow,
// the operation adds a bound instead: a comparison bounds the difference of its sources to the
// values with the same outcome; an access bounds its address to its buffer, and to whole lines
// from the origin's; and what cannot be derived at all, such as loaded data, is bounded to the
// origin's own value. So every block within all bounds provably runs as the origin did, with its
// addresses moved by known amounts. Every block of the grid is tested against the bounds, and one that
// fits no template becomes the origin of the next. Loops are proved steady in the same way; see [loop].
//
// At worst each block is a template of its own. What the package cannot follow at all, or not
// quickly, it leaves to the executor with an [UnprovenError].
package affine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Launch is a launch to record. Its Trace must be set, with a Grid.
type Launch struct {
	ptx.Launch
	// IsStale reports whether a buffer still lacks values that earlier steps give it.
	IsStale func(*ptx.Buffer) bool
	// Backlog is the warp instructions of those steps, which executing the launch would cost too.
	Backlog int64
	// MostBlockInstructions is where a loop is taken to be endless.
	MostBlockInstructions int64
}

// TensorWorkPerInstruction is how many multiply-adds of a tensor instruction take the executor as long as a plain instruction.
const TensorWorkPerInstruction = 64

// Counts is what executing some blocks would count.
type Counts struct{ Warp, Thread int64 }

func (c *Counts) add(other Counts, n int64) {
	c.Warp, c.Thread = c.Warp+n*other.Warp, c.Thread+n*other.Thread
}

// Result is what recording a launch has found.
type Result struct {
	Counts
	Work int64 // the instructions that were followed and the blocks that were tested
	// DependsOnData says that the launch may go another way when it is repeated.
	DependsOnData bool
	Written       []*ptx.Buffer // those that executing it may change
}

// ErrStale says that addresses or branches depend on a stale buffer.
var ErrStale = errors.New("addresses or branches depend on what an earlier step computes")

// UnprovenError says why a launch has to be executed.
type UnprovenError struct {
	Line   int // of the PTX; 0 if no one instruction is the cause
	Reason string
	Work   int64 // an estimate of the launch's warp instructions, or 0
}

func (u *UnprovenError) Error() string { return u.Reason }

// recorder records one launch.
type recorder struct {
	Launch
	kernel   *Kernel
	device   *ptx.Device
	layout   *ptx.Layout
	warpSize int
	allLanes uint64
	err      error

	loaded, written map[*ptx.Buffer]bool // by the slice, and by anything
	scratchBuffers  map[*ptx.Buffer]bool // those that it builds tensor maps in
	templates       []template
	irregular       int   // templates with values that are not affine
	work            int64 // instructions followed
	total           Counts
	variables       []int64
	earlierBytes    int64 // of the trace, before the first template
}

type template struct {
	region
	block trace.Block
	count Counts
	// next is the template of the block that last came after one of this template's.
	next int
	// mayDeadlock is set if only executing a block can tell whether its barriers complete.
	mayDeadlock bool
	index       int // of its origin
}

// errFault stands for an error of the kernel, which the executor puts into words.
var errFault = errors.New("the kernel faults")

// Record adds every block of a launch to its trace, and changes no memory. After an [UnprovenError] or
// ErrStale, the trace is as it was. Any other error is the kernel's, or the context's.
func (k *Kernel) Record(ctx context.Context, d *ptx.Device, l Launch) (Result, error) {
	warpSize := l.Trace.Builder().Shape().WarpSize
	layout, err := d.Layout(&l.Launch, warpSize)
	if err != nil {
		return Result{}, err
	}
	r := &recorder{
		Launch: l, kernel: k, device: d, layout: layout, warpSize: warpSize, allLanes: 1<<warpSize - 1,
		loaded: map[*ptx.Buffer]bool{}, written: map[*ptx.Buffer]bool{}, scratchBuffers: map[*ptx.Buffer]bool{},
	}
	if err := r.recordGrid(ctx); err != nil {
		l.Trace.Discard()
		return Result{}, err
	}
	return Result{r.total, r.work + int64(l.Trace.GridBlocks), len(r.loaded) > 0, slices.Collect(maps.Keys(r.written))}, nil
}

func (r *recorder) recordGrid(ctx context.Context) error {
	w := r.newWarp()
	r.earlierBytes = r.Trace.Builder().Bytes() + int64(r.Trace.GridBlocks)*trace.BlockBytes
	const blocksBetweenPolls = 1 << 12
	for index := range r.Trace.GridBlocks {
		found := r.findTemplate(index)
		if index%blocksBetweenPolls == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if found < 0 {
			if found = len(r.templates); r.isFutile(index) {
				return r.tooUnlike(index)
			}
			if r.recordTemplate(ctx, w, index); r.err != nil {
				return r.explain(ctx, index)
			}
		}
		if index > 0 {
			r.templates[r.Trace.Blocks[index-1].Template].next = found
		}
		r.Trace.SetBlock(index, r.templates[found].block)
		r.total.add(r.templates[found].count, 1)
	}
	return r.crossCheck(ctx)
}

func (r *recorder) recordTemplate(ctx context.Context, w *warp, index int) {
	origin := trace.Position(index, r.Grid)
	w.algebra, w.template = newAlgebra(origin, r.Grid), r.Trace.NewTemplate(origin)
	w.offsets, w.built, w.fixedAny, w.count = map[trace.Variable]bool{}, map[wordPlace]builtWord{}, false, Counts{}
	w.keepRank()
	r.fail(w.setSymbols())
	for i := 0; i < r.Trace.WarpsPerBlock && r.err == nil; i++ {
		w.run(i)
		r.fail(ctx.Err())
		if !r.admits(r.Trace.Builder().Bytes()) {
			r.fail(r.tooUnlike(index))
		}
	}
	if r.err != nil {
		return
	}
	r.irregular += int(bit(w.fixedAny))
	r.templates = append(r.templates, template{
		region: w.algebra.region(), count: w.count, next: len(r.templates), index: index,
		mayDeadlock: !w.template.PlainBarriers() || r.kernel.isAsync, block: w.template.Finish(w.algebra.formulasOf(w.offsets)),
	})
}

// explain returns the error for a block that could not be followed.
func (r *recorder) explain(ctx context.Context, index int) error {
	if (errors.Is(r.err, errFault) || input.IsBad(r.err)) && len(r.loaded) > 0 {
		// Another warp may have been about to write what this one loaded.
		return &UnprovenError{Reason: "its addresses or branches come from data, and seem to be wrong"}
	}
	if !errors.Is(r.err, errFault) {
		return r.err
	}
	if _, err := r.executeSlice(ctx, index); err != nil {
		return err
	}
	return &UnprovenError{Reason: "the executor does not confirm a fault"}
}

// executeSlice has the executor run the slice of a block's cluster, which changes no memory.
func (r *recorder) executeSlice(ctx context.Context, index int) (ptx.Counts, error) {
	l := r.Launch.Launch
	l.Blocks, l.Skip, l.WarpSize, l.Trace, l.Output, l.Progress = []int{index}, r.kernel.skip, r.warpSize, nil, nil, nil
	defer r.keepScratch()()
	return r.device.Run(ctx, l)
}

// crossCheck holds the last block's template to the executor, if that is cheap beside the launch,
// and has the executor look for deadlocks in the templates that may have one.
func (r *recorder) crossCheck(ctx context.Context) error {
	const fewestBlocks = 8
	budget := int64(1 << 21) // instructions
	if r.kernel.isAsync {    // a persistent kernel has long blocks, and a pipeline is easily got wrong
		budget <<= 4
	}
	var checked []int
	if last := r.Trace.GridBlocks - 1; last >= fewestBlocks {
		checked = append(checked, last)
	}
	for _, t := range r.templates {
		if t.mayDeadlock {
			checked = append(checked, t.index)
		}
	}
	done := map[int]bool{} // by a cluster's first block
	for _, index := range checked {
		var want Counts
		cluster := r.ClusterOf(index)
		for _, block := range cluster {
			want.add(r.templates[r.Trace.Blocks[block].Template].count, 1)
		}
		if want.Warp > budget || done[cluster[0]] {
			continue
		}
		budget, done[cluster[0]] = budget-want.Warp, true
		got, err := r.executeSlice(ctx, index)
		if err != nil {
			return err
		}
		if (Counts{got.Warp, got.Thread}) != want || r.kernel.isAsync && (got.Irregular || got.OrderDependent) {
			return &UnprovenError{Reason: fmt.Sprintf("block %d runs otherwise than was derived", index)}
		}
	}
	return nil
}

func (r *recorder) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *recorder) giveUp(in *instruction, reason string) {
	r.fail(&UnprovenError{Line: in.Line, Reason: fmt.Sprintf("%q %s", in.Text, reason)})
}

func (w *warp) endless(head *instruction) {
	w.fail(w.Entry.Errorf(head.Line, "warp %d of block %s is still running at the limit of %d instructions for a block (block_instructions). "+
		"If this is not an endless loop, raise it in the manifest: limits: {block_instructions: %d}",
		w.index, fmt.Sprintf("(%d,%d,%d)", w.algebra.origin[0], w.algebra.origin[1], w.algebra.origin[2]), w.MostBlockInstructions, 4*w.MostBlockInstructions))
}

func (r *recorder) noteRead(in *instruction, b *ptx.Buffer) {
	switch {
	case r.loaded[b]:
	case r.written[b]:
		r.giveUp(in, "takes addresses or branches from a buffer that the launch writes")
	case r.IsStale(b):
		r.fail(ErrStale)
	case r.device.HoldsRacyValues():
		r.giveUp(in, "may take addresses or branches from the result of a race")
	default:
		r.loaded[b] = true
	}
}

func (r *recorder) noteWrite(in *instruction, b *ptx.Buffer) {
	if r.written[b] = true; r.loaded[b] {
		r.giveUp(in, "writes a buffer that addresses or branches come from")
	}
}
