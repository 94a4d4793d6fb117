package workload

import (
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

// refuseIgnoredKeys reports the keys of a linked manifest that would change nothing.
func (m *manifest) refuseIgnoredKeys(root input.Node) error {
	errs := []error{refuseIgnoredStepKeys(root)}
	for _, b := range m.Buffers {
		errs = append(errs, b.value.refuseIgnoredKeys(b.Pos))
	}
	for _, c := range m.Constants {
		if c.value.buffer != nil {
			errs = append(errs, c.value.buffer.refuseIgnoredKeys(c.Pos))
		}
	}
	if m.Trace.IsSet() && len(m.Vars) > 0 {
		errs = append(errs, m.Vars[0].Errorf("vars does not go with trace"))
	}
	for _, v := range m.Variants {
		for _, e := range v.Value.Entries {
			if e.Key == "name" || e.Key == "variants" {
				errs = append(errs, e.Errorf("a variant cannot change %s", e.Key))
			}
		}
	}
	return input.Join(errs...)
}

func (b *buffer) refuseIgnoredKeys(at input.Pos) error {
	switch {
	case b.Buffer != 0 && b.Buffer != b.Type:
		return at.Errorf("buffer and type both give the type of an element, as %s and %s; keep one", b.Buffer, b.Type)
	case b.Seed.IsSet() && b.fill() != "random":
		return b.Seed.Errorf("seed goes with fill: random")
	case b.Raw && !b.File.IsSet() && !b.Expect.File.IsSet():
		return at.Errorf("raw goes with a file")
	case b.Expect.Tolerance.IsSet() && !b.isExpected():
		return b.Expect.Tolerance.Errorf("tolerance goes with an expected sum, weighted, values or file")
	case b.Expect.Tolerance.Value < 0:
		return b.Expect.Tolerance.Errorf("tolerance: %v is out of range: at least 0", b.Expect.Tolerance.Value)
	}
	return nil
}

// refuseIgnoredStepKeys looks at the text, since a linked step has taken over the grid and block around it.
func refuseIgnoredStepKeys(step input.Node) error {
	var errs []error
	for _, e := range step.Entries {
		switch {
		case e.Key == "launches" || e.Key == "together":
			for _, inner := range e.Value.Items {
				errs = append(errs, refuseIgnoredStepKeys(inner))
			}
		case slices.Contains([]string{"reset", "swap", "copy", "write"}, e.Key):
			for _, key := range []string{"grid", "block"} {
				if ignored := step.Get(key); ignored.Kind != input.Null {
					errs = append(errs, ignored.Errorf("%s does not go with %s", key, e.Key))
				}
			}
		}
	}
	return input.Join(errs...)
}
