//go:build !amd64 || purego

package simcore

var useAssembly = false

func runWordInAssembly(m *sm, base int64) { m.runWord(base) }
