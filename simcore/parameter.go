package simcore

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// Kind is the type of a parameter's values.
type Kind string

// The kinds, named as in JSON Schema.
const (
	Integer Kind = "integer"
	Number  Kind = "number"
	Boolean Kind = "boolean"
	Choice  Kind = "string"
)

// Parameter describes one field of a [Config].
type Parameter struct {
	Name       string
	Section    string // the heading under which it is documented
	Kind       Kind
	Unit       string
	Min, Max   float64  // of an Integer or a Number
	PowerOfTwo bool     // an Integer takes only 0, if in range, and powers of two
	Choices    []string // of a Choice
	Doc        string

	// One of these locates the field, according to Kind.
	integer func(*Config) *int
	number  func(*Config) *float64
	boolean func(*Config) *bool
	choice  func(*Config) *string

	choices func() []string // lists the Choices, if a program can add to them
}

// current returns an entry of the table with the choices that it has now.
func (p Parameter) current() Parameter {
	if p.choices != nil {
		p.Choices = p.choices()
		p.Max = float64(len(p.Choices) - 1)
	}
	return p
}

// Parameters returns every parameter, in the order of the documentation.
func Parameters() []Parameter {
	all := make([]Parameter, len(parameters))
	for i := range parameters {
		all[i] = parameters[i].current()
	}
	return all
}

// ParameterNames returns the names of [Parameters].
func ParameterNames() []string {
	names := make([]string, len(parameters))
	for i := range parameters {
		names[i] = parameters[i].Name
	}
	return names
}

var parameterByName = func() map[string]*Parameter {
	byName := make(map[string]*Parameter, len(parameters))
	for i := range parameters {
		byName[parameters[i].Name] = &parameters[i]
	}
	return byName
}()

// LookupParameter returns the named parameter, or an error with the nearest valid name.
func LookupParameter(name string) (Parameter, error) {
	if p, ok := parameterByName[name]; ok {
		return p.current(), nil
	}
	return Parameter{}, input.Unknown("parameter", name, ParameterNames())
}

// Range says in words which values the parameter takes.
func (p *Parameter) Range() string {
	switch p.Kind {
	case Boolean:
		return "true, false"
	case Choice:
		return strings.Join(p.Choices, ", ")
	default:
		text := formatNumber(p.Min) + " to " + formatNumber(p.Max)
		if p.PowerOfTwo {
			text += ", a power of two"
		}
		return text
	}
}

// Text returns the parameter's value in c, as SetText reads it.
func (p *Parameter) Text(c *Config) string {
	switch p.Kind {
	case Boolean:
		return strconv.FormatBool(*p.boolean(c))
	case Choice:
		return *p.choice(c)
	default:
		return formatNumber(p.Number(c))
	}
}

// Number returns the parameter's value in c as a number: 0 or 1 for a Boolean,
// and the index among its Choices, or -1, for a Choice.
func (p *Parameter) Number(c *Config) float64 {
	switch p.Kind {
	case Integer:
		return float64(*p.integer(c))
	case Number:
		return *p.number(c)
	case Boolean:
		if *p.boolean(c) {
			return 1
		}
		return 0
	default:
		return float64(slices.Index(p.Choices, *p.choice(c)))
	}
}

// SetText parses a value, in any letter case, checks it and stores it in c.
func (p *Parameter) SetText(c *Config, text string) error {
	var value float64
	var err error
	switch p.Kind {
	case Choice:
		index, err := input.Choose(p.Name, text, p.Choices)
		if err != nil {
			return err
		}
		value = float64(index)
	case Boolean:
		var on bool
		if on, err = input.ParseBool(text); on {
			value = 1
		}
	default:
		value, err = input.ParseFloat(text)
	}
	if err != nil {
		return input.Errorf("%s: %w (valid: %s)", p.Name, err, p.Range())
	}
	return p.SetNumber(c, value)
}

// SetNumber checks a value in the form that Number returns, and stores it in c.
func (p *Parameter) SetNumber(c *Config, value float64) error {
	if err := p.check(value); err != nil {
		return err
	}
	switch p.Kind {
	case Integer:
		*p.integer(c) = int(value)
	case Number:
		*p.number(c) = value
	case Boolean:
		*p.boolean(c) = value != 0
	case Choice:
		*p.choice(c) = p.Choices[int(value)]
	}
	return nil
}

func (p *Parameter) check(value float64) error {
	inRange := value >= p.Min && value <= p.Max // false for NaN
	switch {
	case !inRange || p.PowerOfTwo && bits.OnesCount(uint(value)) > 1:
		return input.Errorf("%s: %s is out of range: %s", p.Name, formatNumber(value), p.Range())
	case p.Kind != Number && value != math.Trunc(value):
		return input.Errorf("%s: %s is not a whole number (valid: %s)", p.Name, formatNumber(value), p.Range())
	default:
		return nil
	}
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Set parses text and stores it in the named parameter.
func (c *Config) Set(name, text string) error {
	p, err := LookupParameter(name)
	if err != nil {
		return err
	}
	return p.SetText(c, text)
}

// Get returns the named parameter's value as text.
func (c *Config) Get(name string) (string, error) {
	p, err := LookupParameter(name)
	if err != nil {
		return "", err
	}
	return p.Text(c), nil
}

// Validate reports every parameter that is out of its range. Any combination of
// values in range is a valid design, though a workload may not fit it.
func (c *Config) Validate() error {
	var problems []error
	for i := range parameters {
		p := parameters[i].current()
		err := p.check(p.Number(c))
		if err != nil && p.Kind == Choice {
			err = input.Unknown(p.Name, p.Text(c), p.Choices)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

const classesKey = "classes"

// MarshalJSON encodes every parameter under its name, and the class table under "classes".
func (c Config) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 4096), '{')
	for i := range parameters {
		p := &parameters[i]
		out = appendKey(out, p.Name)
		if p.Kind == Choice {
			out = strconv.AppendQuote(out, p.Text(&c))
		} else {
			out = append(out, p.Text(&c)...)
		}
	}
	classes, err := c.Classes.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return append(append(appendKey(out, classesKey), classes...), '}'), nil
}

// UnmarshalJSON stores the parameters that data names, without checking them.
func (c *Config) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for i := range parameters {
		p := &parameters[i]
		if raw, ok := members[p.Name]; ok {
			if err := p.unmarshal(c, raw); err != nil {
				return fmt.Errorf("%s: %w", p.Name, err)
			}
		}
	}
	if raw, ok := members[classesKey]; ok {
		return c.Classes.UnmarshalJSON(raw)
	}
	return nil
}

func (p *Parameter) unmarshal(c *Config, raw []byte) error {
	switch p.Kind {
	case Integer:
		return json.Unmarshal(raw, p.integer(c))
	case Number:
		return json.Unmarshal(raw, p.number(c))
	case Boolean:
		return json.Unmarshal(raw, p.boolean(c))
	default:
		return json.Unmarshal(raw, p.choice(c))
	}
}
