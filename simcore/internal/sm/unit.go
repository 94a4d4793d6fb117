package sm

import (
	"fmt"

	"github.com/smfarm/smfarm/internal/input"
)

// Unit is a kind of pipeline.
type Unit uint8

// The units. An instruction on NoUnit takes only an issue slot.
const (
	NoUnit Unit = iota
	FP32Unit
	IntUnit
	FP64Unit
	SFUUnit
	TensorUnit
	BranchUnit
	LSUUnit
	UnitCount
)

var unitNames = [UnitCount]string{"none", "fp32", "int", "fp64", "sfu", "tensor", "branch", "lsu"}

// String returns the unit's name in presets and results.
func (u Unit) String() string {
	if u >= UnitCount {
		return fmt.Sprintf("unit(%d)", uint8(u))
	}
	return unitNames[u]
}

// MarshalText implements [encoding.TextMarshaler].
func (u Unit) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (u *Unit) UnmarshalText(text []byte) error {
	index, err := input.Choose("unit", string(text), unitNames[:])
	if err == nil {
		*u = Unit(index)
	}
	return err
}
