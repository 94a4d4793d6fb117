package trace

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// TemplateBuilder records a template, one warp after another. A front end records instructions in
// Log, but accesses with [TemplateBuilder.Access], and says where loops and warps end.
type TemplateBuilder struct {
	Log *Log

	launch   *LaunchBuilder
	template Template
	summary  blockSummary
	state    pathState      // after the warp's stored pieces
	logged   []loggedMotion // of the accesses in Log
	straight stretch        // since the warp's latest loop
	body     stretch        // of a loop
	warps    []warpOutline  // the last is being recorded
	key      []byte
}

type loggedMotion struct {
	at uint32 // where the access's words start in the log
	Motion
}

// stretch is some machine instructions that are not stored yet.
type stretch struct {
	steps   []step
	words   []uint32
	motions []Motion
}

func (s *stretch) clear() { s.steps, s.words, s.motions = s.steps[:0], s.words[:0], s.motions[:0] }

// warpOutline is what it takes to match the loops of a block's warps.
type warpOutline struct {
	loops    []warpLoop
	barriers []Arrival // the distinct ones
}

type warpLoop struct {
	head     int // names the loop in the code
	piece    int
	barriers int // in a trip
}

// NewTemplate starts a template with the record of the block at origin. The launch must have a
// Grid, and either all or none of its blocks get a template.
func (l *LaunchBuilder) NewTemplate(origin [3]int) *TemplateBuilder {
	l.growBlocks(l.GridBlocks)
	return &TemplateBuilder{Log: l.NewLog(), launch: l, template: Template{Origin: origin}}
}

// BeginWarp starts the next warp.
func (b *TemplateBuilder) BeginWarp() {
	b.state = ""
	b.warps, b.template.Warps = append(b.warps, warpOutline{}), append(b.template.Warps, nil)
}

// Access is [Log.PartialAccess] for an access that lies elsewhere in other blocks and trips.
func (b *TemplateBuilder) Access(inst int, space Space, active, reaching uint64, addresses []uint64, motion Motion) {
	b.logged = append(b.logged, loggedMotion{uint32(len(b.Log.words)), motion})
	b.Log.PartialAccess(inst, space, active, reaching, addresses)
}

// Bulk is [Log.Bulk] for copies that lie elsewhere in other blocks and trips.
func (b *TemplateBuilder) Bulk(inst int, active uint64, motion Motion, copies ...Copy) {
	b.logged = append(b.logged, loggedMotion{uint32(len(b.Log.words)), motion})
	b.Log.Bulk(inst, active, copies...)
}

// BeginLoop says that a loop may start here, just after a backward branch. It need not be ended.
func (b *TemplateBuilder) BeginLoop() { b.drainLog(&b.straight) }

// EndLoop says that what was recorded since BeginLoop is the first of some trips. Head is any
// number that tells the loop from the others in the code.
func (b *TemplateBuilder) EndLoop(head, trips int) {
	b.store(&b.straight, 1)
	b.drainLog(&b.body)
	loop := warpLoop{head: head, piece: len(b.template.Warps[len(b.warps)-1])}
	if loop.barriers = b.store(&b.body, trips); loop.piece < len(b.template.Warps[len(b.warps)-1]) {
		outline := &b.warps[len(b.warps)-1]
		outline.loops = append(outline.loops, loop)
	}
}

// EndWarp ends the current warp.
func (b *TemplateBuilder) EndWarp() {
	b.drainLog(&b.straight)
	b.store(&b.straight, 1)
}

// drainLog moves the contents of the log to a stretch, as machine instructions.
func (b *TemplateBuilder) drainLog(s *stretch) {
	log, k := b.Log, b.launch.kernel
	for _, step := range b.launch.builder.machineSteps(k, log) {
		s.steps = append(s.steps, step)
		words := log.words[step.at:][:step.size]
		s.words = append(s.words, words...)
		if step.space != NoSpace && step.space != Shared {
			var motion Motion // none, unless one was given
			i, given := slices.BinarySearchFunc(b.logged, step.at, func(m loggedMotion, at uint32) int { return cmp.Compare(m.at, at) })
			if given {
				motion = b.logged[i].Motion
			}
			s.motions = append(s.motions, motion)
		}
	}
	log.clear()
	b.logged = b.logged[:0]
}

// store makes a piece of a stretch, empties the stretch, and returns the barriers in it.
func (b *TemplateBuilder) store(s *stretch, trips int) (barriers int) {
	if len(s.steps) == 0 {
		return 0
	}
	builder, k, warp := b.launch.builder, b.launch.kernel, len(b.warps)-1
	t := &builder.trace
	p := Piece{
		Length: uint32(len(s.steps)), Motions: slices.Clone(s.motions), Trips: trips,
		Stream: uint32(len(t.Stream)), Words: uint32(len(s.words)),
	}
	t.Stream = append(t.Stream, s.words...)
	b.findPaths(&p, s.steps)
	p.Sites = builder.sitesOf(p.Paths[0])

	trip := blockSummary{signature: b.summary.signature}
	trip.addSteps(k, s.steps, t.Shape)
	trip.addWarp(t, warp, Warp{Path: p.Paths[0], Sites: p.Sites, Stream: p.Stream})
	trip.signature.add(uint64(trips))
	b.summary.signature = trip.signature
	b.summary.Add(&trip.Counts, int64(trips))

	outline, at := &b.warps[warp], 0
	for _, step := range s.steps {
		if step.size > 0 && step.space == NoSpace {
			if barriers++; !slices.Contains(outline.barriers, Arrival(s.words[at])) {
				outline.barriers = append(outline.barriers, Arrival(s.words[at]))
			}
		}
		at += int(step.size)
		p.Async = p.Async || k.machine[step.inst].Class.IsAsync()
	}
	b.template.Warps[warp] = append(b.template.Warps[warp], p)
	s.clear()
	return barriers
}

// findPaths follows the scoreboard through the trips of a piece, until it is back in a state in
// which it has been: from there on the trips' paths repeat.
func (b *TemplateBuilder) findPaths(p *Piece, steps []step) {
	b.key = b.key[:0]
	for _, s := range steps {
		b.key = binary.LittleEndian.AppendUint32(b.key, s.pathWord())
	}
	key := pathKey(sha256.Sum256(b.key))
	var before []pathState // by trip
	for len(p.Paths) < p.Trips {
		if trip := slices.Index(before, b.state); trip >= 0 {
			p.Cycle = trip
			b.state = before[trip+(p.Trips-trip)%(len(before)-trip)]
			return
		}
		if len(before) == longestCycle {
			b.state = before[len(before)-1]
			continue
		}
		before = append(before, b.state)
		next := b.launch.builder.continuePath(b.launch.kernel, b.state, key, steps)
		p.Paths, b.state = append(p.Paths, next.path), next.state
	}
}

// longestCycle bounds the distinct paths of a loop. Slots rotate within some dozens of trips; if
// they ever did not, the last path is repeated, which can change only what a trip's first reads wait for.
const longestCycle = 1024

// Finish stores the template, with the formulas of the variables that its motions name, and returns
// what [LaunchBuilder.SetBlock] needs for each of its blocks.
func (b *TemplateBuilder) Finish(formulas []Formula) Block {
	l := b.launch
	b.template.Formulas = formulas
	b.matchLoops()
	for _, loop := range b.template.Loops {
		b.summary.signature.add(uint64(loop.Trips))
	}
	l.Templates = append(l.Templates, b.template)
	l.templateBytes += b.template.bytes()
	return Block{
		Counts: l.builder.internCounts(b.summary.Counts), Kind: l.internKind(b.summary.signature),
		Template: uint32(len(l.Templates) - 1),
	}
}

// PlainBarriers reports whether all barriers so far are one and the same, for which every live
// warp waits. Such a block cannot deadlock, and is safe to shorten.
func (b *TemplateBuilder) PlainBarriers() bool {
	var all []Arrival
	for _, w := range b.warps {
		all = append(all, w.barriers...)
	}
	all = slices.Compact(all)
	return len(all) == 0 || len(all) == 1 && all[0].Waits() && all[0].Warps() == 0
}

// matchLoops makes a Loop of the warps' n-th loops with one head, if all warps that wait at
// barriers would lose as many of them with each trip.
func (b *TemplateBuilder) matchLoops() {
	type instance struct{ head, n int }
	var order []instance
	members := map[instance][]*warpLoop{} // by warp; nil for a warp without the loop
	for warp, outline := range b.warps {
		seen := map[int]int{}
		for i, loop := range outline.loops {
			key := instance{loop.head, seen[loop.head]}
			if seen[loop.head]++; members[key] == nil {
				order, members[key] = append(order, key), make([]*warpLoop, len(b.warps))
			}
			members[key][warp] = &outline.loops[i]
		}
	}
	plain := b.PlainBarriers()
	for _, key := range order {
		var lost []int
		var async bool // other warps or blocks may count on each of its trips
		for warp, loop := range members[key] {
			async = async || loop != nil && b.template.Warps[warp][loop.piece].Async
			if loop != nil && len(b.warps[warp].barriers) > 0 {
				lost = append(lost, loop.barriers)
			} else if len(b.warps[warp].barriers) > 0 {
				lost = append(lost, 0)
			}
		}
		if lost = slices.Compact(lost); len(lost) <= 1 && !async && (plain || slices.Equal(lost, []int{0})) {
			b.addLoop(members[key])
		}
	}
}

func (b *TemplateBuilder) addLoop(members []*warpLoop) {
	var loop Loop
	for warp, member := range members {
		if member != nil {
			p := &b.template.Warps[warp][member.piece]
			p.Loop = len(b.template.Loops) + 1
			loop.Trips, loop.Instructions = min(cmp.Or(loop.Trips, p.Trips), p.Trips), loop.Instructions+int64(p.Length)
		}
	}
	b.template.Loops = append(b.template.Loops, loop)
}

// SetBlock makes a block one of a finished template's.
func (l *LaunchBuilder) SetBlock(index int, block Block) {
	l.Blocks[index] = block
	l.Total.Add(&l.builder.trace.Counts[block.Counts], 1)
}

// Repeat makes the launch the same as the earlier one with that index, which has templates.
func (l *LaunchBuilder) Repeat(index int) { l.Repeats = index + 1 }

// Discard forgets all that was recorded of the latest launch, so that it can be recorded anew.
func (l *LaunchBuilder) Discard() {
	t := &l.builder.trace
	t.Stream = t.Stream[:l.firstWord]
	l.Blocks, l.Warps, l.Templates, l.templateBytes, l.Total, l.Barriers = nil, nil, nil, 0, Counts{}, 0
}
