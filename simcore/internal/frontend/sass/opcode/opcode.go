// Package opcode tells which unit times each opcode of NVIDIA's machine code, whether that is executed or read from a trace.
package opcode

import (
	_ "embed" // for the table
	"slices"
	"strings"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

//go:embed opcodes.yaml
var table []byte

// Units returns the name of each opcode's unit. The caller must not change the map.
var Units = sync.OnceValue(func() map[string]string {
	var byUnit map[string]string
	if err := input.DecodeYAML("opcodes.yaml", table, &byUnit); err != nil {
		panic(err)
	}
	units := map[string]string{}
	for unit, opcodes := range byUnit {
		for opcode := range strings.FieldsSeq(opcodes) {
			units[opcode] = unit
		}
	}
	return units
})

// ClassOf returns an opcode's class if a design's class table times it, and reports whether that is so.
func ClassOf(opcode string) (trace.Class, bool) {
	i := slices.Index(trace.ClassNames[:], Units()[opcode])
	return trace.Class(max(i, 0)), i >= 0
}
