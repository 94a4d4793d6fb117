// Package policy holds the choices that researchers most often replace: which warp
// a scheduler issues from, and which line a cache evicts.
//
// A policy is a type with a few methods and an entry in a [Table]. To add one to
// smfarm, write a file like gto.go and a line in a table below; its name can then
// be set and swept like any other value. A program that uses smfarm as a library
// calls [Table.Register] instead.
//
// A scheduler whose Choose is marked //asmgen:inline is compiled into the SM's generated
// loop, which is a little quicker; after an edit to it, run go generate ./simcore/internal/sm.
package policy

import (
	"fmt"
	"slices"
	"sync"
)

// Schedulers holds the values of the parameter policy.
var Schedulers = tableOf([]Policy[Scheduler]{
	{Name: "lrr", Version: 1, New: newLooseRoundRobin},
	{Name: "gto", Version: 1, New: newGreedyThenOldest, FavoursOld: true},
	{Name: "oldest", Version: 1, New: newOldestFirst, FavoursOld: true},
	{Name: "two_level", Version: 1, New: newTwoLevel, ReadsFetchGroup: true},
})

// Replacers holds the values of the parameters l1_replacement and l2_replacement.
var Replacers = tableOf([]Policy[Replacer]{
	{Name: "second_chance", Version: 1, New: newSecondChance},
	{Name: "lru", Version: 1, New: newLeastRecentlyUsed},
	{Name: "fifo", Version: 1, New: newFirstInFirstOut},
	{Name: "random", Version: 1, New: newRandomVictim},
})

// Replacer is a cache replacement policy. Each cache has its own. It names a place
// by its slot, which is its set times the ways of a set, plus its way.
type Replacer interface {
	// Reset starts afresh, with an empty cache.
	Reset(sets, ways int)
	// Fill says that a line, named by its address over 128, has been put into a slot.
	// The ways of a set are first filled in order.
	Fill(slot int, line uint32)
	// Hit says that the line in a slot has been used again.
	Hit(slot int)
	// Victim returns the way to evict from a set that is full.
	Victim(set int) (way int)
}

// Scheduler is a warp scheduling policy. Each scheduler of each SM has its own, for
// one simulation, so it may keep state.
type Scheduler interface {
	// Choose returns the position of one of the eligible warps. It must not change w.
	Choose(w *Warps) uint8
}

// Params are the design's parameters that policies can read.
type Params struct {
	FetchGroup int // given only to a policy that says it reads it
}

// Policy describes a policy of type T. It must be deterministic.
type Policy[T any] struct {
	Name string
	// Version is part of a result's identity. Raise it whenever the policy's choices
	// change, so that results stored earlier are not taken for its own.
	Version int
	// ReadsFetchGroup says that the parameter fetch_group changes its choices. Designs
	// that differ only in what no policy reads share one simulation.
	ReadsFetchGroup bool
	// FavoursOld says that old warps mostly go before young ones. It helps the sampled
	// fidelity to foresee which SM finishes last, and changes no exact result.
	FavoursOld bool
	New        func(Params) T
}

// Table holds the policies of one kind. It is safe for concurrent use.
type Table[T any] struct {
	mu       sync.RWMutex
	policies []Policy[T]
	names    []string
}

func tableOf[T any](policies []Policy[T]) *Table[T] {
	t := new(Table[T])
	for _, p := range policies {
		t.Register(p)
	}
	return t
}

// Register adds a policy. Call it before the policy's name is used, as from an init
// function. It panics if the name is taken or the policy is incomplete.
func (t *Table[T]) Register(p Policy[T]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Name == "" || p.New == nil || slices.Contains(t.names, p.Name) {
		panic(fmt.Sprintf("policy %q needs a name of its own and a function New", p.Name))
	}
	t.policies, t.names = append(t.policies, p), append(slices.Clip(t.names), p.Name)
}

// Lookup returns the policy with the given name.
func (t *Table[T]) Lookup(name string) (p Policy[T], ok bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if i := slices.Index(t.names, name); i >= 0 {
		return t.policies[i], true
	}
	return p, false
}

// Names lists the policies, those of smfarm first. The list must not be changed.
func (t *Table[T]) Names() []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.names
}

// resize returns n elements, reusing the storage of s. They keep their old values.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
