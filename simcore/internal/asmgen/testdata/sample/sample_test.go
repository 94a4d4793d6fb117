package sample

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
)

func randomState(seed uint64) *state {
	r := rand.New(rand.NewPCG(seed, 0))
	n := func() uint64 { return []uint64{r.Uint64(), r.Uint64N(70), -r.Uint64N(3), 1 << r.IntN(64)}[r.IntN(4)] }
	s := &state{i8: int8(n()), u8: uint8(n()), i16: int16(n()), u16: uint16(n()), i32: int32(n()), u32: uint32(n()), i64: int64(n()), u64: n()}
	for i := range s.words {
		s.words[i], s.bytes[i] = n(), int8(n())
		s.rows[i%3].a[i%5], s.rows[i%3].b[i%3], s.rows[i%3].c[i%7] = uint32(n()), uint8(n()), uint8(n())
	}
	s.list, s.alias, s.count = s.words[2:6], &s.i64, r.IntN(4)
	s.shape = []shape{point{}, square(n()), &circle{int64(n())}, other{int64(n())}}[r.IntN(4)]
	return s
}

func outcome(f func(*state) int64, s *state) (result string) {
	defer func() {
		if recover() != nil {
			result = "a panic"
		}
	}()
	return fmt.Sprint(f(s))
}

func compare(t *testing.T, translated, original func(*state) int64, prepare func(*state)) {
	t.Helper()
	name := runtime.FuncForPC(reflect.ValueOf(original).Pointer()).Name()
	if reflect.ValueOf(translated).Pointer() == reflect.ValueOf(original).Pointer() {
		t.Fatal(name, "is not translated")
	}
	for seed := range uint64(1000) {
		a, b := randomState(seed), randomState(seed)
		prepare(a)
		prepare(b)
		if got, want := outcome(translated, a), outcome(original, b); got != want || !reflect.DeepEqual(a, b) {
			t.Fatalf("%s, seed %d: got %s and\n%+v, want %s and\n%+v", name, seed, got, a, want, b)
		}
	}
}

func TestTranslationsDoWhatGoDoes(t *testing.T) {
	for _, pair := range append(randomFunctions(), [2]func(*state) int64{area, measure}, [2]func(*state) int64{rows, shiftRows}) {
		compare(t, pair[0], pair[1], func(*state) {})
	}
	compare(t, window, sumWindow, func(s *state) { s.i8, s.i16, s.i32, s.u8 = s.i8%4, s.i16%8, s.i32%5, s.u8/250 })
}

func TestPointersSurviveCollection(t *testing.T) {
	s := &state{count: 100_000, node: &node{values: [64]int64{5: 55}, freed: new(bool)}}
	runtime.SetFinalizer(s.node, func(n *node) { *n.freed = true })
	if got := survive(s); got != 55 {
		t.Errorf("got %d", got)
	}
}

func TestPanicsCanBeRecovered(t *testing.T) {
	for _, s := range []*state{{count: -1}, {node: nil}} {
		if got := outcome(survive, s); got != "a panic" {
			t.Errorf("got %s", got)
		}
	}
}

func TestAnswer(*testing.T) { fmt.Println("the answer is", edited(nil)) }
