package input

import (
	"encoding/json"
	"strconv"
)

// Value is a number or, if Word is not empty, a word such as a policy's name.
// True is the number 1 and false is 0.
type Value struct {
	Number float64
	Word   string
}

// String returns the word, or the number at full precision.
func (v Value) String() string {
	if v.Word != "" {
		return v.Word
	}
	return strconv.FormatFloat(v.Number, 'f', -1, 64)
}

// Bool returns the Value of a truth.
func Bool(b bool) Value {
	if b {
		return Value{Number: 1}
	}
	return Value{}
}

// MarshalJSON encodes a JSON string or number.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Word != "" {
		return json.Marshal(v.Word)
	}
	return json.Marshal(v.Number)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value{}
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, &v.Word)
	}
	return json.Unmarshal(data, &v.Number)
}
