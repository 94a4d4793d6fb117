// Package cost estimates a design's area, and its energy from the events that a
// simulation counted.
//
// The model is coarse. It is built to rank designs of one family, and not to
// predict a die or a power bill. It is apart from timing: new coefficients
// price old results without simulating again.
package cost

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
)

//go:embed coefficients.yaml
var defaultFile []byte

// formulas is part of every hash. Change it when a formula changes.
const formulas = "1"

// A Model is a set of coefficients. It is safe for concurrent use, gives the
// same bits on every machine, and survives a round trip through JSON.
type Model struct {
	coefficients coefficients
	hash         string
}

// Default returns the built-in coefficients.
func Default() *Model { return defaultModel() }

var defaultModel = sync.OnceValue(func() *Model {
	m, err := parse(coefficients{}, "coefficients.yaml", defaultFile)
	if err != nil {
		panic(err)
	}
	return m
})

// DefaultFile returns the built-in coefficients as YAML, with their sources.
func DefaultFile() string { return string(defaultFile) }

// Load reads a YAML file of coefficients. Those it leaves out keep their defaults.
func Load(path string) (*Model, error) {
	data, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(Default().coefficients, path, data)
}

func parse(base coefficients, file string, data []byte) (*Model, error) {
	root, err := input.ParseYAML(file, data)
	if err != nil {
		return nil, err
	}
	if root.Kind == input.Null {
		return nil, input.Pos{File: file}.Errorf("the file has no coefficients")
	}
	if err := root.Decode(&base); err != nil {
		return nil, err
	}
	return newModel(base), nil
}

func newModel(c coefficients) *Model {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %+v", formulas, c))
	return &Model{c, hex.EncodeToString(sum[:8])}
}

// Hash identifies the coefficients and the formulas that use them.
func (m *Model) Hash() string { return m.hash }

// Perturbed returns a copy in which each coefficient of area, energy and idle
// power is, at random, 1+change or 1-change times as large.
func (m *Model) Perturbed(seed uint64, change float64) *Model {
	c := m.coefficients
	random := rand.NewPCG(seed, 0)
	for _, group := range []reflect.Value{reflect.ValueOf(&c.Area), reflect.ValueOf(&c.Energy), reflect.ValueOf(&c.Idle)} {
		for _, field := range group.Elem().Fields() {
			factor := 1 + change
			if random.Uint64()&1 == 0 {
				factor = 1 - change
			}
			field.SetFloat(field.Float() * factor)
		}
	}
	return newModel(c)
}

// MarshalJSON implements [json.Marshaler].
func (m *Model) MarshalJSON() ([]byte, error) { return json.Marshal(m.coefficients) }

// UnmarshalJSON reads what MarshalJSON wrote. Coefficients that a later release
// added are 0, so stored campaigns keep their areas, and with them their SM counts.
// A new part must therefore be priced by new coefficients alone.
func (m *Model) UnmarshalJSON(data []byte) error {
	var c coefficients
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if len(c.Nodes) == 0 {
		return errors.New("cost coefficients without process nodes")
	}
	*m = *newModel(c)
	return nil
}
