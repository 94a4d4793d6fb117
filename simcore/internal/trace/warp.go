package trace

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"unsafe"
)

// route is all that follows from a log's runs and marks alone, whatever its addresses. Most warps take
// the same route as one shortly before them, and then need no lowering, counting or hashing.
type route struct {
	runs   []run
	marks  []mark
	path   uint32
	counts Counts
	// The stream has the log's operands in the order of the machine code.
	stream  []operandRange
	inOrder bool // they are all in it, and in the log's order
	layout  layout
}

// layout is a route's stream word by word, which holds while each access touches as many lines as before.
type layout struct {
	words   []uint32 // indices in the log's
	headers []sizedHeader
	known   bool
}

// sizedHeader is where an access starts in a log's words, and how many lines it has.
type sizedHeader struct{ at, lines uint32 }

// operandRange is the operands of a log from the first up to, but not including, the end.
type operandRange struct{ first, end uint32 }

const recentRoutes = 4

// addWarp stores a warp's path and stream, and adds its instructions to the counts.
func (b *Builder) addWarp(k *Kernel, log *Log, counts *Counts) Warp {
	log.unspill()
	r, t := b.routeOf(k, log), &b.trace
	counts.Add(&r.counts, 1)
	warp := Warp{Path: r.path, Stream: uint32(len(t.Stream))}
	if r.inOrder {
		copy(t.extendStream(len(log.words)), log.words)
		return warp
	}
	if !r.layout.fits(log.words) {
		r.layOut(log, b.findOperands(log))
	}
	stream, words := t.extendStream(len(r.layout.words)), log.words
	for i, from := range r.layout.words[:len(stream)] {
		stream[i] = words[from]
	}
	return warp
}

// extendStream returns room for n more words. It doubles the stream's memory, where append would add
// only a quarter and copy five times as much in all.
func (t *Trace) extendStream(n int) []uint32 {
	end := len(t.Stream)
	if cap(t.Stream) < end+n {
		t.Stream = append(make([]uint32, 0, 2*end+n), t.Stream...)
	}
	t.Stream = t.Stream[:end+n]
	return t.Stream[end:]
}

// fits need not look at barriers and accesses to shared memory, which always have one word.
func (l *layout) fits(words []uint32) bool {
	for _, h := range l.headers {
		if Header(words[h.at]).Lines() != int(h.lines) {
			return false
		}
	}
	return l.known
}

func (r *route) layOut(log *Log, starts []uint32) {
	l := layout{words: r.layout.words[:0], headers: r.layout.headers[:0], known: true}
	for i, at := range starts[:len(log.marks)] {
		if lines := starts[i+1] - at - 1; lines > 0 {
			l.headers = append(l.headers, sizedHeader{at, lines})
		}
	}
	for _, operands := range r.stream {
		for at := starts[operands.first]; at < starts[operands.end]; at++ {
			l.words = append(l.words, at)
		}
	}
	r.layout = l
}

// findOperands returns where each access or barrier starts in a log's words, and where the last ends.
func (b *Builder) findOperands(log *Log) []uint32 {
	starts := b.operandStarts[:0]
	for at := 0; at < len(log.words); at += 1 + Header(log.words[at]).Lines() {
		starts = append(starts, uint32(at))
	}
	starts = append(starts, uint32(len(log.words)))
	b.operandStarts = starts
	return starts
}

func (b *Builder) routeOf(k *Kernel, log *Log) *route {
	for i := range k.routes {
		if r := &k.routes[i]; r.path != 0 && sameBytes(r.runs, log.runs) && sameBytes(r.marks, log.marks) {
			return r
		}
	}
	r := &k.routes[k.nextRoute]
	k.nextRoute = (k.nextRoute + 1) % recentRoutes
	*r = route{
		runs: append(r.runs[:0], log.runs...), marks: append(r.marks[:0], log.marks...), stream: r.stream[:0],
		layout: layout{words: r.layout.words[:0], headers: r.layout.headers[:0]},
	}
	steps, starts := b.machineSteps(k, log), b.findOperands(log)
	r.counts.addSteps(k, steps, b.trace.Shape)
	b.key = b.key[:0]
	for _, s := range steps {
		b.key = binary.LittleEndian.AppendUint32(b.key, s.pathWord())
		if s.size == 0 {
			continue
		}
		if n := len(r.stream); n > 0 && starts[r.stream[n-1].end] == s.at {
			r.stream[n-1].end++
		} else {
			i, _ := slices.BinarySearch(starts, s.at)
			r.stream = append(r.stream, operandRange{uint32(i), uint32(i + 1)})
		}
	}
	r.inOrder = len(r.stream) == 1 && r.stream[0] == operandRange{0, uint32(len(starts) - 1)}
	r.path = b.internPath(k, b.key, steps)
	return r
}

// sameBytes is slices.Equal at the speed of the host's memory.
func sameBytes[T run | mark](a, b []T) bool {
	text := func(s []T) string { return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(s))), sizeOf(s)) }
	return text(a) == text(b)
}

// machineSteps returns the machine instructions that a log stands for. Their operands are in
// log.words. The result is valid until the next call.
func (b *Builder) machineSteps(k *Kernel, log *Log) []step {
	log.unspill()
	b.source = log.steps(b.source)
	steps := b.source
	if k.regions != nil {
		b.lowered = k.lower(b.lowered[:0], b.source)
		steps = b.lowered
	}
	for i := 0; k.async && i < len(steps); i++ {
		steps[i].idle = steps[i].lanes == 0 && steps[i].size == 0 && k.machine[steps[i].inst].Class.IsAsync()
	}
	return steps
}

// addSteps counts machine instructions, but not what their operands tell.
func (c *Counts) addSteps(k *Kernel, steps []step, shape Shape) {
	c.Instructions += int64(len(steps))
	for _, s := range steps {
		inst, lanes := &k.machine[s.inst], int64(s.lanes)
		c.Lanes[inst.Class.Group()] += lanes
		c.Operands += lanes * int64(len(inst.Reads)+len(inst.Writes))
		c.Flops += lanes * int64(inst.Flops)
		if inst.Class.Group() == GroupTensor && lanes > 0 {
			c.TensorWork += int64(inst.Work)
			c.BankPasses += int64(inst.SharedBytes) / (int64(shape.SharedBanks) * wordBytes) // at least
		}
	}
}

// pathWord is all that a path depends on of one step.
func (s step) pathWord() uint32 {
	if s.size > 0 {
		return s.inst<<4 | 8 | uint32(s.space)
	}
	if s.idle {
		return s.inst<<4 | 1
	}
	return s.inst << 4
}

func (b *Builder) internPath(k *Kernel, key []byte, steps []step) uint32 {
	sum := sha256.Sum256(key)
	path, ok := k.paths[sum]
	if !ok {
		b.scoreboard.reset()
		path = b.extendPath(k, steps)
		k.paths[sum] = path
	}
	return path
}

// extendPath stores the path of some steps, which follow what the scoreboard has seen.
func (b *Builder) extendPath(k *Kernel, steps []step) uint32 {
	start, board := uint32(len(b.trace.Paths)), &b.scoreboard
	for _, s := range steps {
		inst := &k.machine[s.inst]
		op := Op{Class: inst.Class, Space: s.space, Inst: b.internInst(k, s.inst), CodeLine: b.codeLine(k, inst.PC)}
		if s.size == 0 && op.Class.hasOperands() || s.idle {
			op.Class = Nop // no lane took part
		}
		k.classes |= 1 << op.Class
		op.Jump = board.nextPC != 0 && (inst.PC <= board.nextPC-InstructionBytes || inst.PC > board.nextPC)
		op.Waits, op.Post = board.resolve(inst, op.Class)
		if op.Waits>>board.posted&1 != 0 {
			op.Chain = board.posted
		}
		board.nextPC, board.posted = inst.PC+InstructionBytes, op.Post

		index, ok := b.ops[op]
		if !ok {
			index = uint32(len(b.trace.Ops))
			b.ops[op] = index
			b.trace.Ops = append(b.trace.Ops, op)
		}
		b.trace.Paths = append(b.trace.Paths, index)
	}
	b.trace.Paths = append(b.trace.Paths, 0)
	return start
}
