// Package guard keeps a program from running assembly that asmgen made from
// another version of its source, or for another processor.
//
// Each package that the assembly was made from embeds the files in question, and
// checks them as it is initialised. That is before any package that imports it asks
// whether the assembly is usable.
package guard

import (
	"go/scanner"
	"go/token"
	"hash/crc64"
	"maps"
	"slices"

	"golang.org/x/sys/cpu"
)

var (
	changed []string
	total   uint64 // of the digests that were checked
)

// Check notes a file as changed unless it still has declarations with these digests.
func Check(name, source string, digests ...uint64) {
	for _, digest := range digests {
		total += digest
	}
	present := slices.Collect(maps.Values(Digests([]byte(source))))
	if slices.ContainsFunc(digests, func(d uint64) bool { return !slices.Contains(present, d) }) {
		changed = append(changed, name)
	}
}

// Changed lists the files that have changed since go generate last ran.
func Changed() []string { return changed }

// Usable reports whether assembly runs on this processor and is up to date. The assembly
// holds the sum of the digests that it was made from, in case a merge has paired it with
// the generated files of another version.
func Usable(sum uint64) bool {
	if sum != total {
		changed = append(changed, "the set of generated files")
	}
	return len(changed) == 0 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
}

// Digests returns a digest of each top-level declaration of a Go file, by the offset
// at which it starts. Comments and spacing do not count.
func Digests(source []byte) map[int]uint64 {
	var (
		tokens       scanner.Scanner
		text         []byte
		start, depth int
	)
	file := token.NewFileSet().AddFile("", -1, len(source))
	tokens.Init(file, source, nil, 0)
	digests, table := map[int]uint64{}, crc64.MakeTable(crc64.ECMA)
	for pos, kind, literal := tokens.Scan(); kind != token.EOF; pos, kind, literal = tokens.Scan() {
		if len(text) == 0 {
			start = file.Offset(pos)
		}
		if !kind.IsLiteral() {
			literal = kind.String()
		}
		text = append(append(text, literal...), ' ')
		switch {
		case kind == token.LPAREN || kind == token.LBRACE:
			depth++
		case kind == token.RPAREN || kind == token.RBRACE:
			depth--
		case kind == token.SEMICOLON && depth == 0:
			digests[start], text = crc64.Checksum(text, table), text[:0]
		}
	}
	return digests
}
