// Package cudatest lists the compilers whose PTX the tests must run, and the targets whose machine code they must.
package cudatest

import (
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
)

// Compiler is one way to compile.
type Compiler struct {
	Name  string
	Tool  string // as testenv.Tool knows it
	Debug bool
}

// Compilers are the four ways.
var Compilers = []Compiler{
	{Name: "nvcc12", Tool: "nvcc12"},
	{Name: "nvcc13", Tool: "nvcc13"},
	{Name: "nvcc-G", Tool: "nvcc13", Debug: true},
	{Name: "clang", Tool: "clang"},
}

// Compile returns the sm_80 PTX of a CUDA file. It ends the test if the compiler is missing or fails.
func (c Compiler) Compile(t testing.TB, file string, defines ...cuda.Define) []byte {
	t.Helper()
	text, err := cuda.Compile(t.Context(), testenv.Tool(t, c.Tool), file, cuda.Options{Defines: defines, Debug: c.Debug})
	if err != nil {
		t.Fatal(err)
	}
	return text
}
