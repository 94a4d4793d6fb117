package ptx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// cArguments hands out the arguments of a call of C's printf.
type cArguments struct {
	pointerBytes uint64
	next         func(size uint64) uint64
	text         func(pointer uint64) string
}

// conversion captures flags, width, precision, size and verb.
var conversion = regexp.MustCompile(`%([-+ #0]*)(\*|\d{0,3})(\.\*|\.\d{0,3})?(hh|h|ll|l|z|j|t|L)?([diuoxXcspfFeEgGaA%])`)

// formatC is C's sprintf, by way of Go's.
func formatC(format string, args cArguments) string {
	return conversion.ReplaceAllStringFunc(format, func(match string) string {
		parts := conversion.FindStringSubmatch(match)
		flags, width, precision, size, verb := parts[1], parts[2], parts[3], parts[4], parts[5]
		if width == "*" {
			width = strconv.Itoa(int(int32(args.next(4))) % 1000)
		}
		if precision == ".*" {
			precision = "." + strconv.Itoa(max(int(int32(args.next(4)))%1000, 0))
		}
		spec := "%" + flags + width + precision
		switch verb {
		case "%":
			return "%"
		case "c":
			return fmt.Sprintf(spec+"s", []byte{byte(args.next(4))})
		case "s":
			return fmt.Sprintf(spec+"s", args.text(args.next(args.pointerBytes)))
		case "p":
			return fmt.Sprintf("%"+flags+width+"s", fmt.Sprintf("%#x", args.next(args.pointerBytes)))
		case "d", "i", "u", "o", "x", "X":
			return args.formatInteger(spec, size, verb)
		}
		return formatFloat(math.Float64frombits(args.next(8)), flags, width, precision, verb)
	})
}

func (args cArguments) formatInteger(spec, size, verb string) string {
	bytes := map[string]uint64{"hh": 1, "h": 2, "": 4, "ll": 8, "j": 8}[size]
	if bytes == 0 {
		bytes = args.pointerBytes
	}
	spare := 64 - 8*bytes
	x := args.next(max(bytes, 4)) << spare
	switch verb {
	case "d", "i":
		return fmt.Sprintf(spec+"d", int64(x)>>spare)
	case "u":
		verb = "d"
	}
	return fmt.Sprintf(spec+verb, x>>spare)
}

func formatFloat(x float64, flags, width, precision, verb string) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		word := strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
		return fmt.Sprintf("%"+strings.ReplaceAll(flags, "0", "")+width+"s", word)
	case verb == "a":
		verb = "x"
	case verb == "A":
		verb = "X"
	case precision == "":
		precision = ".6"
	}
	return fmt.Sprintf("%"+flags+width+precision+verb, x)
}
