package chip

import (
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	mostTouches = 1 << 17 // in the sample of a trace
	// The survey of a launch ends after so many lines of accesses, once it has seen
	// a few waves of blocks. Those then stand for the rest.
	mostSurveyed  = 1 << 26
	leastSurveyed = 2048 // blocks
)

// survey is what the sampled fidelity needs to know of a trace's addresses. No
// design changes it, so it is made once for each trace.
type survey struct {
	shift    uint // of the sample of lines; see memory.InSample
	launches []launchSurvey
	touches  int
}

type launchSurvey struct {
	touches []touch
	hot     []hotLine
	// Of so many touches, so many return to a line that the block used long before.
	sampled, returns int
}

// rereads reports whether blocks pass over their data more than once.
func (l *launchSurvey) rereads() bool { return l.returns > l.sampled/10 }

// touch is a block's access to a sampled line.
type touch struct {
	line  trace.Line
	op    uint32 // index into Trace.Ops
	block int32
	// before and size are the shares of the launch's instructions that lie in earlier
	// blocks and in this one. Position is how far into the block the access comes, from 0 to 1.
	before, size, position float32
}

// age returns how long the block has run by then, as a share of the launch's time,
// if so many blocks are resident at once.
func (t *touch) age(wave int) float64 { return float64(t.position) * float64(t.size) * float64(wave) }

// hotLine is a line that several blocks write, or read past L1.
type hotLine struct {
	line           uint32
	blocks, latest int32
	sectors, turns int64
	from           float32 // the earliest position in a block at which it is used
}

// surveys holds a *surveyEntry for each live trace that has been sampled.
var surveys sync.Map

type surveyEntry struct {
	mu     sync.Mutex
	survey *survey
}

func surveyOf(ctx context.Context, t *trace.Trace) (*survey, error) {
	key := weak.Make(t)
	stored, known := surveys.LoadOrStore(key, new(surveyEntry))
	if !known {
		runtime.AddCleanup(t, func(key weak.Pointer[trace.Trace]) { surveys.Delete(key) }, key)
	}
	e := stored.(*surveyEntry)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.survey != nil {
		return e.survey, nil
	}
	s := &survey{launches: make([]launchSurvey, len(t.Launches))}
	scanner := &scanner{survey: s, trace: t}
	for i := range t.Launches {
		if err := scanner.scan(ctx, i); err != nil {
			return nil, err
		}
	}
	e.survey = s
	return s, nil
}

// scanner makes a survey.
type scanner struct {
	*survey
	trace  *trace.Trace
	reader trace.BlockReader
	// latest drops a block's repeated touches. It holds the last of each line, by hash.
	latest [1 << 12]touch
	// uses counts the touches of each sampled line in the current launch.
	uses map[uint32]int
	hot  [1 << 10]hotLine // by hash
}

func (s *scanner) scan(ctx context.Context, launch int) error {
	l, result := &s.trace.Launches[launch], &s.launches[launch]
	if l.Repeats != 0 {
		*result = s.launches[l.Repeats-1]
		result.touches = slices.Clone(result.touches)
		if s.touches += len(result.touches); s.touches > mostTouches {
			s.halveSample()
		}
		return nil
	}
	s.uses, s.hot, s.latest = map[uint32]int{}, [len(s.hot)]hotLine{}, [len(s.latest)]touch{}
	total := float64(max(l.Total.Instructions, 1))
	var block, seen int
	var before int64
	for ; block < l.GridBlocks && (seen < mostSurveyed || block < leastSurveyed); block++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		instructions := s.trace.BlockCounts(l, block).Instructions
		position := func(a *trace.Access) float32 {
			if l.Classes.HasAsync() { // warps with different jobs keep pace with each other
				return float32(float64(a.Position) / float64(s.reader.PathLength(a.Warp)))
			}
			return float32(min(float64(a.Position)*float64(l.WarpsPerBlock)/float64(instructions), 1))
		}
		accesses := s.reader.Accesses(s.trace, l, block, nil)
		for i := range accesses {
			a := &accesses[i]
			op := &s.trace.Ops[a.Op]
			if op.Class == trace.Store || op.Class == trace.Atomic || s.trace.Code[op.Inst].BypassL1 {
				s.noteHot(a, op.Class, int32(block), position(a))
			}
			if memory.InSample(a.Line.Number(), s.shift) {
				s.noteTouch(result, touch{
					line: a.Line, op: a.Op, block: int32(block),
					before: float32(float64(before) / total), size: float32(float64(instructions) / total),
					position: position(a),
				})
			}
		}
		seen, before = seen+len(accesses), before+instructions
	}
	for _, h := range s.hot {
		if h.blocks > 1 {
			unseen := float64(l.GridBlocks) / float64(block)
			h.sectors, h.turns = int64(float64(h.sectors)*unseen), int64(float64(h.turns)*unseen)
			result.hot = append(result.hot, h)
		}
	}
	return nil
}

func (s *scanner) noteTouch(result *launchSurvey, t touch) {
	const (
		soon = 1.0 / 16 // of a block: a repeat within this is a hit whatever the design
		late = 1.0 / 4
		many = 512 // touches of one line, beyond which ever fewer are kept
	)
	line := t.line.Number()
	last := &s.latest[line*0x9e3779b9>>20]
	if ops := s.trace.Ops; last.line == t.line && last.block == t.block && !ops[t.op].Class.IsBulk() && ops[last.op].Class == ops[t.op].Class {
		switch apart := max(t.position-last.position, last.position-t.position); {
		case apart < soon:
			return
		case apart > late:
			result.returns++
		}
	}
	result.sampled++
	*last = t
	uses := s.uses[line]
	s.uses[line]++
	if uses%(1+uses/many) != 0 {
		return
	}
	result.touches = append(result.touches, t)
	if s.touches++; s.touches > mostTouches {
		s.halveSample()
	}
}

func (s *scanner) halveSample() {
	s.shift, s.touches = min(s.shift+1, 31), 0
	for i := range s.launches {
		l := &s.launches[i]
		l.touches = slices.DeleteFunc(l.touches, func(t touch) bool { return !memory.InSample(t.line.Number(), s.shift) })
		s.touches += len(l.touches)
	}
}

// noteHot counts an access in a small table that keeps the most frequent lines: a
// line that finds its place taken wears the other's count down, and takes over at 0.
func (s *scanner) noteHot(a *trace.Access, class trace.Class, block int32, position float32) {
	line := a.Line.Number()
	h := &s.hot[(line+line>>10*0x9e3779b9>>22)%uint32(len(s.hot))]
	if h.line != line || h.sectors == 0 {
		if h.sectors > trace.SectorsPerLine {
			h.sectors -= trace.SectorsPerLine
			return
		}
		*h = hotLine{line: line, latest: -1, from: 1}
	}
	if h.latest != block {
		h.blocks, h.latest = h.blocks+1, block
	}
	h.from = min(h.from, position)
	h.sectors += int64(bits.OnesCount8(a.Line.Sectors()))
	if class == trace.Atomic {
		h.turns += 1 + a.Header.Collisions()/int64(a.Header.Lines())
	}
}
