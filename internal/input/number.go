package input

import (
	"math"
	"strconv"
	"strings"
)

// ParseFloat reads a finite number: 2.5, 1e6, 1_000 or 0x40.
func ParseFloat(text string) (float64, error) {
	s := strings.TrimSpace(text)
	if f, err := strconv.ParseFloat(s, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
		return f, nil
	}
	if n, err := strconv.ParseInt(s, 0, 64); err == nil {
		return float64(n), nil
	}
	return 0, Errorf("%q is not a number", text)
}

// ParseInt reads a whole number in any form that [ParseFloat] takes. A leading
// zero does not make it octal.
func ParseInt(text string) (int64, error) {
	s, base := digits(text)
	if n, err := strconv.ParseInt(s, base, 64); err == nil {
		return n, nil
	}
	f, err := ParseFloat(text)
	switch {
	case err != nil || f != math.Trunc(f):
		return 0, Errorf("%q is not a whole number", text)
	case math.Abs(f) >= 1<<63:
		return 0, Errorf("%s is out of range", text)
	}
	return int64(f), nil
}

// ParseUint is [ParseInt] for numbers from 0 to 2^64-1.
func ParseUint(text string) (uint64, error) {
	s, base := digits(text)
	if n, err := strconv.ParseUint(s, base, 64); err == nil {
		return n, nil
	}
	n, err := ParseInt(text)
	if n < 0 {
		return 0, Errorf("%s is out of range: it must not be negative", text)
	}
	return uint64(n), err
}

func digits(text string) (s string, base int) {
	s = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if strings.ContainsAny(s, "xX") {
		return s, 0
	}
	return s, 10
}

// ParseBool reads true or false, yes or no, on or off, 1 or 0, in any letter case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, Errorf("%q is neither true nor false", text)
}
