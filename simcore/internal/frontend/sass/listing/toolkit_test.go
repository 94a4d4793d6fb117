package listing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

func TestListingsOfBothToolkits(t *testing.T) {
	for _, c := range []struct {
		nvcc                      string
		arch, paramBase, reserved int
	}{{"nvcc12", 70, 0x160, 0}, {"nvcc13", 90, 0x210, 1024}} {
		t.Run(c.nvcc, func(t *testing.T) {
			nvcc := testenv.Tool(t, c.nvcc)
			toolkit, err := cuda.ToolkitBeside(nvcc)
			must(t, err)
			ptx, err := cuda.Compile(t.Context(), nvcc, "testdata/features.cu", cuda.Options{Arch: fmt.Sprint(c.arch)})
			must(t, err)
			cubin, _, err := toolkit.Assemble(t.Context(), ptx, cuda.Target{})
			must(t, err)
			text, err := toolkit.Disassemble(t.Context(), cubin)
			must(t, err)
			m, err := listing.Parse("features.sass", text)
			must(t, err)

			equal(t, c.arch, m.Arch)
			equal(t, toolkit.Version, m.Toolkit)
			checkData(t, m)

			data := m.Function("data")
			equal(t, true, data.Kernel)
			equal(t, c.paramBase, data.ParamBase)
			equal(t, []listing.Param{{0, 8}, {8, 4}, {16, 24}}, data.Params)
			equal(t, []listing.Param{{0, 8}, {8, 8000}}, m.Function("large").Params)
			equal(t, [3]int{128, 1, 1}, data.MaxThreads)
			equal(t, c.reserved+256, data.SharedBytes)
			equal(t, 80, data.StackBytes)
			equal(t, 1, data.Barriers)
			equal(t, true, data.Registers > 8)

			call := find(t, data, "CALL")
			equal(t, 1, len(data.Routines))
			equal(t, int64(data.Routines[0].Offset), call.Operands[0].Int)
			barrier := find(t, data, "BAR")
			equal(t, true, strings.Contains(strings.Split(string(ptx), "\n")[barrier.PTXLine-1], "bar.sync"))
			equal(t, true, strings.Contains(barrier.SourceFile, "features.cu"))
			equal(t, 17, barrier.SourceLine)

			jump := m.Function("jump")
			if c.arch == 70 { // later assemblers compare and branch
				equal(t, 4, len(find(t, jump, "BRX").Targets))
			}
			equal(t, c.arch == 90, jump.ExplicitCluster && jump.Cluster == [3]int{2, 1, 1})
		})
	}
}

func find(t *testing.T, f *listing.Function, opcode string) listing.Instruction {
	t.Helper()
	i := slices.IndexFunc(f.Code, func(in listing.Instruction) bool { return in.Opcode == opcode })
	if i < 0 {
		t.Fatalf("%s has no %s", f.Name, opcode)
	}
	return f.Code[i]
}

func checkData(t *testing.T, m *listing.Module) {
	t.Helper()
	globals := map[string]listing.Data{}
	for _, v := range m.Globals {
		globals[v.Name] = v.Data
	}
	equal(t, []byte{7, 0, 0, 0, 8, 0, 0, 0, 9, 0, 0, 0}, globals["table"].Bytes)
	equal(t, listing.Data{Size: 400}, globals["zeros"])
	equal(t, []listing.Relocation{{Size: 8, Reference: listing.Reference{Symbol: "table", Addend: 4}}}, globals["second"].Relocations)

	banks := map[int]listing.Bank{}
	for _, b := range m.Banks {
		banks[b.Number] = b
	}
	equal(t, []listing.Symbol{{Name: "weights", Size: 16}}, banks[3].Symbols)
	equal(t, []byte{0, 0, 0x80, 0x3f}, banks[3].Bytes[:4])
	equal(t, 3, len(banks[4].Relocations))
}
