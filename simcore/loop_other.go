//go:build !amd64 || purego

package simcore

var useAssembly = false

func runInAssembly(m *sm, base int64) (last int64) {
	m.runWord(base)
	return base
}
