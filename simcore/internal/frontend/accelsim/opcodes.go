package accelsim

import (
	"maps"
	"slices"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/opcode"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Unit is how an opcode is timed.
type Unit struct {
	class      trace.Class
	space      trace.Space // NoSpace for an access whose address tells
	unmodelled bool
}

var units = func() map[string]Unit {
	units := map[string]Unit{
		"load":          {class: trace.Load},
		"store":         {class: trace.Store},
		"atomic":        {class: trace.Atomic},
		"global_load":   {class: trace.Load, space: trace.Global},
		"global_store":  {class: trace.Store, space: trace.Global},
		"global_atomic": {class: trace.Atomic, space: trace.Global},
		"shared_load":   {class: trace.Load, space: trace.Shared},
		"shared_store":  {class: trace.Store, space: trace.Shared},
		"shared_atomic": {class: trace.Atomic, space: trace.Shared},
		"local_load":    {class: trace.Load, space: trace.Local},
		"local_store":   {class: trace.Store, space: trace.Local},
		"texture":       {class: trace.Load, space: trace.Texture},
		"surface_store": {class: trace.Store, space: trace.Global},
		"async_copy":    {class: trace.AsyncCopy, space: trace.Global},
		"async_commit":  {class: trace.AsyncCommit},
		"async_wait":    {class: trace.AsyncWait},
		"fence":         {class: trace.Fence},
		"barrier":       {class: trace.Barrier},
		"unmodelled":    {class: trace.Nop, unmodelled: true},
	}
	for class, name := range trace.ClassNames {
		units[name] = Unit{class: trace.Class(class)}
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

func (u Unit) accessesMemory() bool { return u.class >= trace.Load && u.class <= trace.AsyncCopy }

// knownOpcodes gives the unit of each mnemonic.
var knownOpcodes = sync.OnceValue(func() map[string]Unit {
	table := map[string]Unit{}
	for mnemonic, name := range opcode.Units() {
		unit, ok := units[name]
		if !ok {
			panic("opcodes.yaml: no unit is called " + name)
		}
		table[mnemonic] = unit
	}
	return table
})
