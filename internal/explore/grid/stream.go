package grid

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore/preset"
)

const maxLineBytes = 1 << 20

// An Answer is the result for one line of settings, or the mistake in that line.
type Answer struct {
	Design  Design
	Record  *fields.Record
	Mistake error
}

// request is one line of settings.
type request struct {
	at   input.Pos
	text []byte
	err  error // of reading it
}

// Stream reads a JSON object of settings from each line that is not blank, applies it to the grid's
// one design, and emits the answers in order, each as soon as it is known. A mistake in a line
// is that line's answer, so that a program which waits for one always gets it.
func (s *Simulator) Stream(ctx context.Context, base Grid, lines io.Reader, emit func(Answer) error) error {
	if _, err := base.Only(); err != nil {
		return err
	}
	answer := func(ctx context.Context, r request) (a Answer, err error) {
		a.Design, err = base.withJSON(r.text)
		if err = cmp.Or(r.err, err); err == nil {
			a.Record, err = s.Run(ctx, a.Design)
		}
		if input.IsBad(err) && ctx.Err() == nil {
			return Answer{Mistake: r.at.Errorf("%w", err)}, nil
		}
		return a, err
	}
	return InOrder(ctx, requests(lines), answer, func(_ request, a Answer) error { return emit(a) })
}

func requests(r io.Reader) iter.Seq[request] {
	return func(yield func(request) bool) {
		// The decoder looks at three bytes first, which even "{}\n" has.
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxLineBytes)
		at := input.Pos{File: "stdin", Line: 1}
		for ; lines.Scan(); at.Line++ {
			if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 && !yield(request{at: at, text: bytes.Clone(text)}) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(request{at: at, err: input.Errorf("%w", err)})
		}
	}
}

// withJSON returns the design that an object of settings makes. Its key "preset" replaces the preset.
func (g Grid) withJSON(text []byte) (Design, error) {
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(text, &settings); err != nil || settings == nil {
		return Design{}, input.Errorf(`a line holds one JSON object, such as {"schedulers": 4, "policy": "gto"}`)
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := string(settings[name])            // a number or a truth, as it was written,
		_ = json.Unmarshal(settings[name], &value) // unless it is a string
		var err error
		if name == "preset" {
			g.Preset, err = preset.Load(value)
		} else {
			g, err = g.With(name, value)
		}
		problems = append(problems, err)
	}
	return g.At(0), input.Join(problems...)
}
