//go:build !amd64 || purego

package vector

func detectHost() routines { return portable }

// Nothing reaches these, since there is no generated code to have the address of.

func callKernel(uintptr, *Register, *Register, *Register, *Register) { panic("no generated code") }
func runSteps(*Step, int, *Register) int                             { panic("no generated code") }
