package recording

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/smfarm/smfarm/internal/input"
)

func testStep(kind int, a, b int64) step {
	var s stepText
	s.printf("{kind: %d, numbers: [%s, %s]}", kind, s.number(a), s.number(b))
	return s.step()
}

// randomProgram returns the steps of nested loops, some of whose numbers and counts follow their counters.
func randomProgram(seed uint64, counters []int64) (steps []step) {
	random := rand.New(rand.NewPCG(seed, 0))
	number := func() int64 {
		n := random.Int64N(4)
		for _, counter := range counters {
			n += (random.Int64N(4) - 1) * counter
		}
		if random.IntN(12) == 0 {
			return n * n
		}
		return n
	}
	for range 1 + random.IntN(3) {
		if len(counters) == 3 || random.IntN(2) == 0 {
			steps = append(steps, testStep(random.IntN(2), number(), number()))
			continue
		}
		body := random.Uint64()
		for i := range min(2+number(), 7) {
			steps = append(steps, randomProgram(body, append(slices.Clone(counters), i))...)
		}
	}
	return steps
}

func fold(steps []step) string {
	var text strings.Builder
	f := loopFinder{emit: func(s step) { s.write(&text) }}
	for _, s := range steps {
		f.add(s)
	}
	f.flush(len(f.recent))
	return text.String()
}

// item is a step as a manifest's reader finds it.
type item struct {
	Kind            int
	Numbers         []string
	Repeat, Counter string
	Launches        []item
}

func unfold(t *testing.T, items []item, counters map[string]float64) (steps []step) {
	eval := func(text string) int64 {
		e, err := input.ParseExpr(text)
		if err != nil {
			t.Fatal(err)
		}
		v, err := e.Eval(func(name string) input.Value { return input.Value{Number: counters[name]} })
		if err != nil {
			t.Fatal(err)
		}
		return int64(v.Number)
	}
	for _, it := range items {
		if it.Launches == nil {
			steps = append(steps, testStep(it.Kind, eval(it.Numbers[0]), eval(it.Numbers[1])))
			continue
		}
		for i := range eval(it.Repeat) {
			counters[it.Counter] = float64(i)
			steps = append(steps, unfold(t, it.Launches, counters)...)
		}
		delete(counters, it.Counter)
	}
	return steps
}

func TestLoopsGiveBackTheSameSteps(t *testing.T) {
	total, lines := 0, 0
	for seed := range uint64(40) {
		want := randomProgram(seed, nil)
		text := fold(want)
		var items []item
		if err := yaml.Unmarshal([]byte(text), &items); err != nil {
			t.Fatal(err)
		}
		if got := unfold(t, items, map[string]float64{}); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("seed %d: %d steps became %d:\n%s", seed, len(want), len(got), text)
		}
		total, lines = total+len(want), lines+strings.Count(text, "kind")
	}
	if 2*lines > total {
		t.Errorf("%d steps take %d lines", total, lines)
	}
}

func TestStepsThatNeverRepeatAreNotHeld(t *testing.T) {
	const steps = 20_000
	emitted := 0
	f := loopFinder{emit: func(step) { emitted++ }}
	for i := range int64(steps) {
		f.add(testStep(0, i*i, 0))
	}
	if held := len(f.recent); held+emitted != steps || held > 2*minRounds*maxBody {
		t.Errorf("%d steps are held and %d written", held, emitted)
	}
}
