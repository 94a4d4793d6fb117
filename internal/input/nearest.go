package input

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

// maxListed is the number of valid names that a message still lists in full.
const maxListed = 16

// Unknown returns an [Error] without a place, such as
//
//	unknown policy "gt0"; did you mean "gto"? (valid: lrr, gto)
//
// Give it a place with [Pos.Wrap].
func Unknown(kind, name string, valid []string) error {
	msg := fmt.Sprintf("unknown %s %q", kind, name)
	if len(valid) > 0 {
		msg += fmt.Sprintf("; did you mean %q?", Nearest(name, valid))
	}
	if len(valid) > 1 && len(valid) <= maxListed {
		msg += " (valid: " + strings.Join(valid, ", ") + ")"
	}
	return Errorf("%s", msg)
}

// Choose returns the index of the valid name that equals name, whatever its
// letter case and surrounding space, or else an [Unknown] error.
func Choose(kind, name string, valid []string) (int, error) {
	for i, v := range valid {
		if strings.EqualFold(v, strings.TrimSpace(name)) {
			return i, nil
		}
	}
	return 0, Unknown(kind, name, valid)
}

// IsTypo reports whether a name is so like a valid one that it is surely meant to be that one.
func IsTypo(name string, valid []string) bool {
	return edlib.OSADamerauLevenshteinDistance(name, strings.ToLower(Nearest(name, valid))) <= min(len(name)/5, 2)
}

// Nearest returns the valid name that name was most likely meant to be, or ""
// if there are no valid names.
func Nearest(name string, valid []string) string {
	typed := []rune(strings.ToLower(name))
	typed = typed[:min(len(typed), 200)] // the distance is quadratic
	best, bestCost := "", 0
	for _, v := range valid {
		lower := strings.ToLower(v)
		cost := 2 * edlib.OSADamerauLevenshteinDistance(string(typed), lower)
		// A shortened or padded name is a likelier slip than several typos.
		if len(typed) > 2 && len(lower) > 2 && (strings.Contains(lower, string(typed)) || strings.Contains(string(typed), lower)) {
			cost = min(cost, 4+cost/8)
		}
		if best == "" || cost < bestCost {
			best, bestCost = v, cost
		}
	}
	return best
}
