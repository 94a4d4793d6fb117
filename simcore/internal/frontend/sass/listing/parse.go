package listing

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Parse reads a listing, as nvdisasm prints it or as [Compact] leaves it. Errors give name as the file.
func Parse(name string, text []byte) (*Module, error) {
	r := &reader{file: name, module: &Module{}, owners: map[string]*section{}}
	for line := range strings.Lines(string(text)) {
		r.line++
		if err := r.readLine(strings.TrimSpace(line)); err != nil {
			return nil, r.errorAt(r.line, err)
		}
	}
	switch {
	case r.halfRead:
		return nil, r.errorAt(r.line, errors.New("the listing ends in the middle of an instruction"))
	case r.module.Arch == 0:
		return nil, r.errorAt(0, errors.New("this is no listing of nvdisasm: it names no architecture"))
	}
	functions := map[string]*Function{}
	for _, s := range r.sections {
		if name, ok := strings.CutPrefix(s.name, ".text."); ok {
			f, err := r.function(name, s)
			if err != nil {
				return nil, err
			}
			functions[name], r.module.Functions = f, append(r.module.Functions, f)
		}
	}
	for _, s := range r.sections {
		if !strings.HasPrefix(s.name, ".text.") {
			if err := r.addData(s, functions); err != nil {
				return nil, err
			}
		}
	}
	return r.module, nil
}

func (r *reader) function(name string, s *section) (*Function, error) {
	f := &Function{Name: name, Code: s.code, Registers: s.registers, Barriers: s.barriers}
	for i := range f.Code {
		if err := (scope{s, r.owners}).decode(&f.Code[i]); err != nil {
			return nil, r.errorAt(f.Code[i].Line, err)
		}
	}
	f.Kernel = slices.ContainsFunc(s.symbols, func(d *declaration) bool { return d.kernel })
	symbols, err := r.symbols(s)
	f.Routines = slices.DeleteFunc(symbols, func(s Symbol) bool { return s.Name == name })
	return f, err
}

// symbols returns the symbols that a section defines, by offset.
func (r *reader) symbols(s *section) ([]Symbol, error) {
	var symbols []Symbol
	for _, d := range s.symbols {
		offset, defined := s.labels[d.name]
		if !defined || d.size == "" {
			continue
		}
		size, err := scope{s, r.owners}.evaluate(d.size)
		if err != nil || size.Symbol != "" || size.Addend < 0 || size.Addend > int64(s.size-offset) {
			return nil, r.errorAt(d.line, fmt.Errorf("%.80q is no size for %.80s", d.size, d.name))
		}
		symbols = append(symbols, Symbol{d.name, offset, int(size.Addend)})
	}
	slices.SortStableFunc(symbols, func(a, b Symbol) int { return cmp.Compare(a.Offset, b.Offset) })
	return symbols, nil
}

// data evaluates the content of a section.
func (r *reader) data(s *section) (Data, error) {
	data := Data{Size: s.size}
	for _, v := range s.values {
		data.Bytes = append(data.Bytes, make([]byte, v.offset-len(data.Bytes))...)
		for text := range strings.SplitSeq(v.expressions, ",") {
			reference, err := scope{s, r.owners}.evaluate(text)
			if err != nil {
				return data, r.errorAt(v.line, err)
			}
			var word [8]byte
			if reference.Symbol == "" {
				binary.LittleEndian.PutUint64(word[:], uint64(reference.Addend))
			} else {
				data.Relocations = append(data.Relocations, Relocation{len(data.Bytes), v.width, reference})
			}
			data.Bytes = append(data.Bytes, word[:v.width]...)
		}
	}
	return data, nil
}

// addData gives a section other than code to the module, or to the function that it is named after.
func (r *reader) addData(s *section, functions map[string]*Function) error {
	data, err := r.data(s)
	if err != nil {
		return err
	}
	symbols, err := r.symbols(s)
	if err != nil {
		return err
	}
	kind, owner, _ := strings.Cut(strings.TrimPrefix(s.name, ".nv."), ".")
	f := functions[owner]
	switch kind {
	case "info":
		attributes, err := readAttributes(data)
		if err != nil {
			return r.errorAt(s.line, err)
		}
		if f != nil {
			f.describeLaunch(attributes)
		}
		for _, a := range attributes {
			if described := functions[a.symbol]; described != nil {
				described.describe(a)
			}
		}
	case "global":
		for _, symbol := range symbols {
			r.module.Globals = append(r.module.Globals, Variable{symbol.Name, alignment(s, symbol), data.slice(symbol)})
		}
	case "shared":
		if f != nil {
			f.SharedBytes, f.SharedAlign, f.Shared = s.size, s.align, symbols
		}
	default:
		number, _ := strconv.Atoi(strings.TrimPrefix(kind, "constant")) // 0 for a section of another kind
		switch bank := (Bank{number, data, symbols}); {
		case number == 0:
		case owner == "":
			r.module.Banks = append(r.module.Banks, bank)
		case f != nil:
			f.Banks = append(f.Banks, bank)
		}
	}
	return nil
}

// alignment returns the most that a symbol can count on.
func alignment(s *section, symbol Symbol) int {
	if symbol.Offset == 0 {
		return s.align
	}
	return min(s.align, symbol.Offset&-symbol.Offset)
}

// slice returns the part of data that a symbol names.
func (d Data) slice(symbol Symbol) Data {
	start, end := symbol.Offset, symbol.Offset+symbol.Size
	part := Data{Size: symbol.Size, Bytes: slices.Clip(d.Bytes[min(start, len(d.Bytes)):min(end, len(d.Bytes))])}
	for _, r := range d.Relocations {
		if start <= r.Offset && r.Offset+r.Size <= end {
			r.Offset -= start
			part.Relocations = append(part.Relocations, r)
		}
	}
	return part
}
