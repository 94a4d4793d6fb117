// Package ptx lists a module's entries.
package ptx

import "github.com/smfarm/smfarm/simcore/internal/ptx/syntax"

type Module struct {
	*syntax.Module
	Entries []*Entry
}
type Entry struct{ *syntax.Function }
type Device struct{}
type Buffer struct {
	Address uint64
	Data    []byte
}

func Load(file string, text []byte) (*Module, error) {
	tree, err := syntax.Parse(file, text)
	if err != nil {
		return nil, err
	}
	m := &Module{Module: tree}
	for _, f := range tree.Functions {
		if f.Entry {
			m.Entries = append(m.Entries, &Entry{f})
		}
	}
	return m, nil
}
