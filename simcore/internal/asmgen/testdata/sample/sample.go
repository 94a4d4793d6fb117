// Package sample has functions to translate. The test adds random ones.
package sample

import (
	"math/bits"
	"runtime"
)

type state struct {
	i8  int8
	u8  uint8
	i16 int16
	u16 uint16
	i32 int32
	u32 uint32
	i64 int64
	u64 uint64

	words [8]uint64
	bytes [8]int8
	list  []uint64 // overlaps words
	alias *int64   // points to i64
	count int
	rows  [3]row
	shape shape
	node  *node
}

type row struct {
	a [5]uint32
	b [3]uint8
	c [7]uint8
}

//asmgen:go
func (s *state) stir(a int8, b uint32, c int16) (uint16, bool, int32) {
	s.u64, s.words[b%8] = s.u64*31+uint64(a), uint64(c)
	return uint16(b), a < 0, int32(c) * 77
}

func (s *state) pick(x uint64) (int64, bool) {
	if x&3 == 0 {
		return 0, false
	}
	s.u16++
	return int64(bits.TrailingZeros64(x&(x-1)) + bits.OnesCount64(x) + bits.TrailingZeros32(uint32(x>>40))), true
}

type shape interface{ area(scale int64) int64 }

type (
	point  struct{}
	square int16
	circle struct{ radius int64 }
	other  struct{ size int64 }
)

//asmgen:inline
func (point) area(int64) int64 { return 0 }

//asmgen:inline
func (side square) area(scale int64) int64 { return int64(side) * int64(side) * scale }

//asmgen:inline
func (c *circle) area(scale int64) int64 { return 3 * c.radius * c.radius * scale }

func (o other) area(scale int64) int64 { return o.size + scale }

//asmgen:translate
var area = measure

func measure(s *state) int64 { return s.shape.area(s.i64) + 1 }

var primes = [4]int64{2, 3, 5, 7}

//asmgen:translate
//asmgen:variant count=1
//asmgen:variant count=3 u8=0
var rows = shiftRows

func shiftRows(s *state) (total int64) {
	for i := range s.count {
		if s.words[i]%8 == 0 {
			break
		}
		s.rows[i] = s.rows[2]
		s.rows[i].c = s.rows[0].c
		for j := range s.count {
			if total += int64(s.rows[i].a[j]) * primes[j]; total%16 == 0 {
				return -total
			}
		}
	}
	return total + int64(s.u8)
}

//asmgen:translate
var window = sumWindow

func sumWindow(s *state) (total int64) {
	part := s.list[s.i8:s.i16]
	for _, word := range part {
		total += int64(word)
	}
	if s.u8 > 0 {
		panic("asked to")
	}
	return total + int64(cap(part)) + int64(s.list[s.i32])<<s.i64
}

type node struct {
	values [64]int64
	freed  *bool
}

//asmgen:translate
var survive = readAfterCollection

// readAfterCollection holds the only pointer to the node during a collection.
func readAfterCollection(s *state) int64 {
	n := s.node
	s.collect(s.count)
	if *n.freed {
		return -1
	}
	return n.values[5]
}

// collect grows the stack, drops the node, and gives the collector time to finalise it.
//
//asmgen:go
func (s *state) collect(depth int) {
	if depth < 0 {
		panic("in Go")
	}
	if depth > 0 {
		s.collect(depth - 1)
		return
	}
	s.node = nil
	for range 3 {
		runtime.GC()
		runtime.Gosched()
	}
}

const answer = 41

//asmgen:translate
var edited = giveAnswer

func giveAnswer(*state) int64 { return answer }
