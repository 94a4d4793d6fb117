package accelsim

import (
	_ "embed" // for the opcode table
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/tape"
)

// Unit is how an opcode is timed.
type Unit struct {
	class      tape.Class
	space      tape.Space // NoSpace for an access whose address tells
	unmodelled bool
}

var units = func() map[string]Unit {
	units := map[string]Unit{
		"load":          {class: tape.Load},
		"store":         {class: tape.Store},
		"atomic":        {class: tape.Atomic},
		"global_load":   {class: tape.Load, space: tape.Global},
		"global_store":  {class: tape.Store, space: tape.Global},
		"global_atomic": {class: tape.Atomic, space: tape.Global},
		"shared_load":   {class: tape.Load, space: tape.Shared},
		"shared_store":  {class: tape.Store, space: tape.Shared},
		"shared_atomic": {class: tape.Atomic, space: tape.Shared},
		"local_load":    {class: tape.Load, space: tape.Local},
		"local_store":   {class: tape.Store, space: tape.Local},
		"texture":       {class: tape.Load, space: tape.Texture},
		"surface_store": {class: tape.Store, space: tape.Global},
		"async_copy":    {class: tape.AsyncCopy, space: tape.Global},
		"async_commit":  {class: tape.AsyncCommit},
		"async_wait":    {class: tape.AsyncWait},
		"fence":         {class: tape.Fence},
		"barrier":       {class: tape.Barrier},
		"unmodelled":    {class: tape.Nop, unmodelled: true},
	}
	for class, name := range tape.ClassNames {
		units[name] = Unit{class: tape.Class(class)}
	}
	return units
}()

func unitNames() []string { return slices.Sorted(maps.Keys(units)) }

// UnmarshalText reads a unit's name.
func (u *Unit) UnmarshalText(text []byte) error {
	names := unitNames()
	i, err := input.Choose("unit", string(text), names)
	if err == nil {
		*u = units[names[i]]
	}
	return err
}

func (u Unit) accessesMemory() bool { return u.class >= tape.Load && u.class <= tape.AsyncCopy }

//go:embed opcodes.yaml
var opcodeFile []byte

// knownOpcodes gives the unit of each mnemonic.
var knownOpcodes = sync.OnceValue(func() map[string]Unit {
	var byUnit map[string]string
	if err := input.DecodeYAML("opcodes.yaml", opcodeFile, &byUnit); err != nil {
		panic(err)
	}
	table := map[string]Unit{}
	for name, mnemonics := range byUnit {
		unit, ok := units[name]
		if !ok {
			panic("opcodes.yaml: no unit is called " + name)
		}
		for mnemonic := range strings.FieldsSeq(mnemonics) {
			table[mnemonic] = unit
		}
	}
	return table
})
