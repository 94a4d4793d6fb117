package input

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Unmarshaler is a type that reads itself from YAML, usually because it has
// several forms.
type Unmarshaler interface {
	UnmarshalNode(Node) error
}

// At is a decoded value with its place, for the checks that follow decoding.
type At[T any] struct {
	Pos
	Value T
}

// UnmarshalNode implements [Unmarshaler].
func (a *At[T]) UnmarshalNode(n Node) error {
	a.Pos = n.Pos
	return n.Decode(&a.Value)
}

// IsSet reports whether the file gave a value.
func (a At[T]) IsSet() bool { return a.Line > 0 }

// UnmarshalNode implements [Unmarshaler]: a Node field keeps its value undecoded.
func (n *Node) UnmarshalNode(from Node) error {
	*n = from
	return nil
}

// DecodeYAML parses data and stores it in what target points to; see [Node.Decode].
func DecodeYAML(file string, data []byte, target any) error {
	n, err := ParseYAML(file, data)
	if err != nil {
		return err
	}
	return n.Decode(target)
}

// Decode stores n in what target points to and reports every mistake at once.
//
// Struct fields are named by their `yaml:"name"` tags, and any other key is an
// error; `yaml:",inline"` takes the keys of a nested struct. A lone value is
// read as a list of one. A Null leaves the target as it was, so defaults can
// be filled in beforehand. A mapping decodes into []Entry in the file's order.
// [Unmarshaler] and [encoding.TextUnmarshaler] are honoured.
//
// It is ours because goccy/go-yaml 1.19 decodes 2.5 as the integer 2 and 010 as 8, and stops at the first mistake.
func (n Node) Decode(target any) error {
	return n.decode(reflect.ValueOf(target).Elem(), "")
}

// decode stores n in v; key is the nearest enclosing key, for messages.
func (n Node) decode(v reflect.Value, key string) error {
	if n.Kind == Null {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case Unmarshaler:
		return n.Wrap(target.UnmarshalNode(n))
	case *[]Entry:
		if *target = n.Entries; n.Kind != Map {
			return n.mismatch("keys with values")
		}
		return nil
	case encoding.TextUnmarshaler:
		if n.Kind != Scalar {
			return n.mismatch("a single value")
		}
		return n.Wrap(target.UnmarshalText([]byte(n.Text)))
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return n.decode(v.Elem(), key)
	case reflect.Slice:
		items := n.list()
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		var errs []error
		for i, item := range items {
			if item.Kind == Null {
				errs = append(errs, item.Errorf("the list has an empty item"))
			}
			errs = append(errs, item.decode(v.Index(i), key))
		}
		return Join(errs...)
	case reflect.Struct, reflect.Map:
		if n.Kind != Map {
			return n.mismatch("keys with values")
		}
		if v.Kind() == reflect.Map {
			return n.decodeMap(v)
		}
		return n.decodeStruct(v)
	}
	if n.Kind != Scalar {
		return n.mismatch("a single value")
	}
	err := setScalar(v, n.Text)
	if err != nil && key != "" {
		err = fmt.Errorf("%s: %w", key, err)
	}
	return n.Wrap(err)
}

func (n Node) decodeMap(v reflect.Value) error {
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	var errs []error
	for _, e := range n.Entries {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		errs = append(errs, Node{Pos: e.Pos, Kind: Scalar, Text: e.Key}.decode(key, ""))
		if old := v.MapIndex(key); old.IsValid() {
			value.Set(old)
		}
		errs = append(errs, e.Value.decode(value, e.Key))
		v.SetMapIndex(key, value)
	}
	return Join(errs...)
}

func (n Node) decodeStruct(v reflect.Value) error {
	keys, fields := fieldsOf(v)
	var errs []error
	for _, e := range n.Entries {
		if i := slices.Index(keys, e.Key); i >= 0 {
			errs = append(errs, e.Value.decode(fields[i], e.Key))
		} else {
			errs = append(errs, e.Wrap(Unknown("key", e.Key, keys)))
		}
	}
	return Join(errs...)
}

func fieldsOf(v reflect.Value) (keys []string, fields []reflect.Value) {
	for i := range v.NumField() {
		name, options, _ := strings.Cut(v.Type().Field(i).Tag.Get("yaml"), ",")
		if options == "inline" {
			k, f := fieldsOf(v.Field(i))
			keys, fields = append(keys, k...), append(fields, f...)
		} else if name != "" && name != "-" {
			keys, fields = append(keys, name), append(fields, v.Field(i))
		}
	}
	return keys, fields
}

func setScalar(v reflect.Value, text string) error {
	var err error
	overflow := false
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		var b bool
		b, err = ParseBool(text)
		v.SetBool(b)
	case v.CanInt():
		var i int64
		i, err = ParseInt(text)
		overflow = v.OverflowInt(i)
		v.SetInt(i)
	case v.CanUint():
		var u uint64
		u, err = ParseUint(text)
		overflow = v.OverflowUint(u)
		v.SetUint(u)
	default:
		var f float64
		f, err = ParseFloat(text)
		overflow = v.OverflowFloat(f)
		v.SetFloat(f)
	}
	if overflow {
		return Errorf("%s is out of range for %s", text, v.Kind())
	}
	return err
}

// maxReported is how many mistakes are worth reading at once.
const maxReported = 20

// Join is [errors.Join] that keeps only the first mistakes of a long list.
func Join(errs ...error) error {
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) > maxReported {
		errs = append(errs[:maxReported], fmt.Errorf("and %d more", len(errs)-maxReported))
	}
	return errors.Join(errs...)
}
