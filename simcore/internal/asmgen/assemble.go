package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	outOfRangeMessage = "an index, slice bound or shift count is out of range; build with -tags purego to see where"
	outOfRangeLabel   = "outOfRange"
	resultOperand     = "ret+?(FP)" // until the size of the arguments is known
)

// assembly is a translated function.
type assembly struct {
	text         string
	pointerSlots int64 // the length of its second argument
}

// listing is a block's instructions, up to its jumps.
type listing struct {
	code       []string
	start, end state
}

// assemble writes a function. A failed check calls the Go function outOfRange.
func assemble(f *function, name, outOfRange string) assembly {
	receiver := f.blocks[0].params[0]
	a := &allocator{hints: map[*value]int{}, slots: map[*value]string{receiver: "receiver+0(FP)"}, frameSize: 8}
	for _, b := range f.blocks {
		for _, v := range b.values {
			if v.op == opCall {
				a.frameSize = max(a.frameSize, v.number)
			}
		}
	}
	rare := f.rareBlocks()
	listings := a.writeBlocks(f, rare)
	a.link(f, listings, rare)
	a.code = append(a.code, "", outOfRangeLabel+":")
	a.callGo(outOfRange)
	a.write("UNDEF")

	result := 8 + 8*a.pointerSlots
	body := strings.ReplaceAll(strings.Join(a.code, "\n"), resultOperand, fmt.Sprintf("ret+%d(FP)", result))
	return assembly{fmt.Sprintf("TEXT ·%s(SB), 0, $%d-%d\n\tNO_LOCAL_POINTERS\n%s\n", name, a.frameSize, result+8, body), a.pointerSlots}
}

func (a *allocator) writeBlocks(f *function, rare map[*block]bool) map[*block]*listing {
	liveIn, liveOut := f.liveness(rare)
	listings := map[*block]*listing{}
	for _, b := range f.blocks {
		a.block, a.position, a.liveOut, a.code, a.flags, a.origin = b, -1, liveOut[b], nil, [2]*value{}, ""
		if b.index == 0 {
			a.saved = map[*value]bool{b.params[0]: true}
			a.register(b.params[0])
		} else {
			likeliest := b.incoming[0]
			for _, e := range b.incoming {
				if e.from.index < b.index && rare[likeliest.from] && !rare[e.from] {
					likeliest = e
				}
			}
			a.enter(likeliest, &listings[likeliest.from].end, liveIn[b])
		}
		l := &listing{start: a.clone()}
		for i, v := range b.values {
			a.position, a.locked = i, [len(registerNames)]bool{}
			written := len(a.code)
			a.instruction(v)
			a.release()
			if len(a.code) > written && v.origin != a.origin && v.origin != "" {
				a.code[written], a.origin = fmt.Sprintf("%-40s // %s", a.code[written], v.origin), v.origin
			}
		}
		l.code, l.end, listings[b] = a.code, a.clone(), l
	}
	return listings
}

// link strings the blocks together, the rare ones last, with the moves and jumps of their edges.
func (a *allocator) link(f *function, listings map[*block]*listing, rare map[*block]bool) {
	order := slices.Clone(f.blocks)
	slices.SortStableFunc(order[1:], func(b, c *block) int { return int(truth(rare[b]) - truth(rare[c])) })
	label := func(b *block) string { return fmt.Sprint("b", b.index) }
	movesOn := func(e *edge) []move { return a.movesOn(e, &listings[e.from].end, &listings[e.to].start) }
	var detours []*edge // taken branches with moves
	a.code = nil
	for i, b := range order {
		if i > 0 {
			a.code = append(a.code, "", label(b)+":")
		}
		a.code = append(a.code, listings[b].code...)
		if len(b.edges) == 0 {
			continue
		}
		isNext := func(e *edge) bool { return i+1 < len(order) && order[i+1] == e.to }
		onward := b.edges[len(b.edges)-1]
		if b.last().op == opBranch {
			cond, taken := b.last().args[0].cond, b.edges[0]
			if isNext(taken) || !isNext(onward) && len(movesOn(taken)) > 0 && !rare[taken.to] {
				cond, taken, onward = cond.negated(), onward, taken
			}
			target := label(taken.to)
			if moves := movesOn(taken); areHarmless(moves, movesOn(onward), &listings[onward.to].start) {
				a.writeMoves(moves)
			} else {
				detours, target = append(detours, taken), label(b)+"to"+target
			}
			a.write("J"+string(cond), target)
		}
		a.writeMoves(movesOn(onward))
		if !isNext(onward) {
			a.write("JMP", label(onward.to))
		}
	}
	for _, e := range detours {
		a.code = append(a.code, "", label(e.from)+"to"+label(e.to)+":")
		a.writeMoves(movesOn(e))
		a.write("JMP", label(e.to))
	}
}

// areHarmless reports whether a branch's moves can come before it: they only copy
// between registers, and overwrite none that the other edge needs.
func areHarmless(moves, otherMoves []move, other *state) bool {
	return !slices.ContainsFunc(moves, func(m move) bool {
		r := slices.Index(registerNames[:], m.to)
		return r < 0 || !slices.Contains(registerNames[:], m.from) || other.registers[r] != nil && !slices.ContainsFunc(otherMoves, func(o move) bool { return o.to == m.to }) ||
			slices.ContainsFunc(otherMoves, func(o move) bool { return o.from == m.to })
	})
}
