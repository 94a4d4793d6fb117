package workload

import (
	"context"
	"fmt"
	"maps"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

const (
	// bytesPerInstruction is what the host fills or copies in the time of one warp instruction, the unit of work.
	bytesPerInstruction = 8
	// longestBacklog bounds the steps that wait while their work is quick.
	longestBacklog = 1 << 10
)

// quickWork takes a fraction of a second: a recording does that much unasked, to check a kernel.
var quickWork int64 = 10_000_000

// backlog is the steps that a recording has put off because the trace does not need their values.
// They are performed, in order, only if something comes to need those.
type backlog struct {
	steps []deferredStep
	stale map[*ptx.Buffer]bool // what they write
	work  int64
}

// deferredStep is a launch or something that the host does.
type deferredStep struct {
	launch       *ptx.Launch
	index        int // of the launch in the trace
	instructions int64

	host hostStep
	then *run // as it was when the host came to the step

	written []*ptx.Buffer
}

func (b *backlog) add(s deferredStep, work int64) {
	if b.stale == nil {
		b.stale = map[*ptx.Buffer]bool{}
	}
	for _, buffer := range s.written {
		b.stale[buffer] = true
	}
	b.steps, b.work = append(b.steps, s), b.work+work
}

func (b *backlog) isEmpty() bool { return len(b.steps) == 0 }

// computedOutputs reports whether the buffers hold what the whole workload computes, and may all be read.
func (r *run) computedOutputs() bool {
	return r.backlog.isEmpty() && r.Limits.admitBuffers(r.bufferBytes) == nil
}

// costsAtMost reports whether the backlog can be performed, and the buffers compared, with so much work.
func (r *run) costsAtMost(work int64) bool {
	return r.backlog.work+int64(r.bufferBytes)/bytesPerInstruction <= work && r.Limits.admitBuffers(r.bufferBytes) == nil
}

// hostStep is a write of the host to some bytes of a buffer.
type hostStep struct {
	to, from      *ptx.Buffer // from is nil unless it copies
	offset, bytes int
	perform       func(*run) error
}

// onHost performs a step at once if that is quick and in order, and otherwise adds it to the backlog.
func (r *run) onHost(s hostStep) error {
	r.hostWrote(s.to, s.offset, s.bytes)
	if r.builder == nil || r.backlog.isEmpty() && s.bytes < lazyBytes {
		return s.perform(r)
	}
	then := *r
	then.scope, then.backlog = maps.Clone(r.scope), backlog{}
	r.backlog.add(deferredStep{host: s, then: &then, written: []*ptx.Buffer{s.to}}, int64(s.bytes)/bytesPerInstruction)
	return nil
}

// hostWrote tells the trace of bytes that the next launch may find in L2.
func (r *run) hostWrote(b *ptx.Buffer, offset, bytes int) {
	if r.builder != nil {
		r.builder.HostWrote(b.TraceAddress()+uint64(offset), uint64(bytes))
	}
}

// catchUp performs the backlog. If a limit forbids that, the error starts with what needs it.
func (r *run) catchUp(ctx context.Context, need string) error {
	var instructions int64
	for _, s := range r.backlog.steps {
		instructions += s.instructions
	}
	if err := r.Limits.admitExecuted("that passes", float64(instructions)); err != nil && !r.costsAtMost(quickWork) {
		return r.at.Errorf("%s, so every launch before must be executed, and %w", need, err)
	}
	steps := r.backlog.steps
	r.backlog = backlog{}
	for _, s := range steps {
		if err := r.performDeferred(ctx, s, nil); err != nil {
			return err
		}
	}
	return nil
}

// performDeferred performs a step; of a launch only some blocks, unless those are nil.
func (r *run) performDeferred(ctx context.Context, s deferredStep, blocks []int) error {
	if s.launch == nil {
		if err := r.Limits.admitBuffers(float64(s.host.bytes)); err != nil {
			return r.at.Errorf("the host writes %s, and %w", s.host.to.Name, err)
		}
		return s.host.perform(s.then)
	}
	l := *s.launch
	l.Blocks = blocks
	_, err := r.execute(ctx, l)
	return err
}

// catchUpIfQuick performs a backlog that takes no time to speak of.
func (r *run) catchUpIfQuick(ctx context.Context) error {
	if !r.costsAtMost(quickWork) {
		return nil
	}
	return r.catchUp(ctx, "")
}

// isFlagged reports whether the first element of a buffer is not zero.
func (r *run) isFlagged(ctx context.Context, name string) (bool, error) {
	m := r.memory[name]
	if r.backlog.stale[m.held] {
		if err := r.catchUp(ctx, fmt.Sprintf("a loop tests %s", name)); err != nil {
			return false, err
		}
	}
	first := array.Array{Type: m.Type, Data: m.bytes(0, min(m.Type.Size(), len(m.held.Data)))}
	return first.Len() > 0 && first.At(0) != 0, nil
}
