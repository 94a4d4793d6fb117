// Package refused has functions that cannot be translated. A comment on the line at
// fault gives some words of the message.
package refused

import "strconv"

type state struct {
	n     int64
	next  *state
	ratio float64
	table map[int64]int64
	list  []int64
	hook  func() int64
	pair  struct{ a, b int64 }
}

//asmgen:translate
var storesPointer = storePointer

func storePointer(s *state) int64 {
	s.next = s // want: a store of a pointer
	return 0
}

//asmgen:translate
var divides = divide

func divide(s *state) int64 { return inner(s) }

func inner(s *state) int64 {
	return s.n / 3 // want: a division
}

//asmgen:translate
var recurses = recurse

func recurse(s *state) int64 {
	return recurse(s.next) // want: a recursive call of recurse
}

//asmgen:translate
var usesFloat = useFloat

func useFloat(s *state) int64 {
	return int64(s.ratio) // want: a value of type float64
}

//asmgen:translate
var usesMap = useMap

func useMap(s *state) int64 {
	return s.table[1] // want: a value of type map
}

//asmgen:translate
var allocates = allocate

func allocate(s *state) int64 {
	var local [4]int64 // want: a local struct, array
	return local[s.n]
}

//asmgen:translate
var clears = clearList

func clearList(s *state) int64 {
	clear(s.list) // want: this call of clear
	return 0
}

//asmgen:translate
var callsLibrary = callLibrary

func callLibrary(s *state) int64 {
	if strconv.IsPrint(rune(s.n)) { // want: a call of strconv.IsPrint
		return 1
	}
	return 0
}

//asmgen:translate
var callsHook = callHook

func callHook(s *state) int64 {
	return s.hook() // want: cannot translate a
}

//asmgen:translate
var swapsStructs = swapStructs

func swapStructs(s *state) int64 {
	s.pair, s.next.pair = s.next.pair, s.pair // want: a value of type struct
	return 0
}

//asmgen:translate
//asmgen:variant n=1
var changesVariant = changeVariant

func changeVariant(s *state) int64 {
	s.n++ // want: a field that selects a variant
	return 0
}

//asmgen:translate
//asmgen:variant size=1
var namesNoField = divide // want: size=1 is not a field

//asmgen:translate
var takesNoPointer = strconv.Itoa // want: a function of one pointer
