package triton

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// metadata is the JSON file that Triton keeps with a compiled kernel.
type metadata struct {
	Name           string      `json:"name"`
	Version        string      `json:"triton_version"`
	Warps          int         `json:"num_warps"`
	ClusterBlocks  int         `json:"num_ctas"`
	Cooperative    bool        `json:"launch_cooperative_grid"`
	SharedBytes    int         `json:"shared"`
	TensorMaps     []TensorMap `json:"tensordesc_meta"`
	GlobalScratch  *int        `json:"global_scratch_size"` // older releases pass neither
	ProfileScratch *int        `json:"profile_scratch_size"`
}

// ReadCache returns the kernel of that name, or the only one, in a folder of Triton's cache or in the whole cache.
func ReadCache(dir, name string) (*Kernel, error) {
	var all, found []string
	for _, pattern := range []string{"*.ptx", "*/*.ptx"} {
		files, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well formed
		for _, file := range files {
			stem := strings.TrimSuffix(file, ".ptx")
			if all = append(all, stem); name == "" || filepath.Base(stem) == name {
				found = append(found, stem)
			}
		}
	}
	switch at := (input.Pos{File: dir}); {
	case len(all) == 0:
		return nil, at.Errorf("the folder has no .ptx file, as one of Triton's cache would")
	case len(found) == 0:
		return nil, at.Errorf("the folder has no kernel %s, but %.1000s", name, strings.Join(all, ", "))
	case len(found) > 1:
		return nil, at.Errorf("name the kernel, and the folder of one of its specialisations: %.1000s", strings.Join(found, ", "))
	}
	stem := filepath.Join(dir, found[0])
	k, err := readKernel(stem)
	if err != nil {
		return nil, err
	}
	ir, err := input.ReadFile(stem + ".ttir")
	if err != nil {
		return nil, err
	}
	k.Parameters, err = parseParameters(string(ir))
	return k, input.Pos{File: stem + ".ttir"}.Wrap(err)
}

// directories matches the parts of PTX that say where its source lay: the directory of each
// file, and the sections for debuggers, which spell it out in bytes.
var directories = regexp.MustCompile(`(?m)^(\s*\.file\s+\d+\s+")[^"\n]*/|^\s*\.section\s+\.debug_(?:abbrev|info)\s*\{[^}]*\}`)

// readKernel reads the files that differ only in their extension from stem.
func readKernel(stem string) (*Kernel, error) {
	text, err := input.ReadFile(stem + ".json")
	if err != nil {
		return nil, err
	}
	k, err := parseMetadata(text)
	if err != nil {
		return nil, input.Pos{File: stem + ".json"}.Wrap(err)
	}
	code, err := input.ReadFile(stem + ".ptx")
	if err != nil {
		return nil, err
	}
	k.PTX = directories.ReplaceAll(code, []byte("$1"))
	if cubin, err := os.ReadFile(stem + ".cubin"); err == nil { // without it they are estimated
		k.Registers = registersOf(cubin)
	}
	return k, nil
}

func parseMetadata(text []byte) (*Kernel, error) {
	const mostWarps, mostClusterBlocks, mostScratch = 32, 16, 1 << 20
	m := metadata{ClusterBlocks: 1}
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, fmt.Errorf("this is not Triton's description of a kernel: %w", err)
	}
	if m.Name == "" || m.Warps < 1 || m.Warps > mostWarps || m.ClusterBlocks < 1 || m.ClusterBlocks > mostClusterBlocks {
		return nil, fmt.Errorf("a kernel has a name, num_warps from 1 to %d and num_ctas from 1 to %d", mostWarps, mostClusterBlocks)
	}
	k := &Kernel{
		Name: m.Name, Version: m.Version, Warps: m.Warps, ClusterBlocks: m.ClusterBlocks, Cooperative: m.Cooperative,
		SharedBytes: m.SharedBytes, TensorMaps: m.TensorMaps,
	}
	for _, size := range []*int{m.GlobalScratch, m.ProfileScratch} {
		if size != nil && (*size < 0 || *size > mostScratch) {
			return nil, fmt.Errorf("%d bytes of scratch memory for a block are outside the limit of 0 to %d", *size, mostScratch)
		} else if size != nil {
			k.Scratch = append(k.Scratch, *size)
		}
	}
	return k, nil
}

var (
	function  = regexp.MustCompile(`(?m)^\s*tt\.func public @.*`)
	parameter = regexp.MustCompile(`%([\w.$-]+): (!tt\.ptr<\w+[^>]*>|!tt\.tensordesc<[^>]*>|\w+)>?( \{[^}]*\})?`)
	dimension = regexp.MustCompile(`[<x]\d+`)
)

// parseParameters reads the parameters of the kernel in Triton's IR.
func parseParameters(ir string) (parameters []Parameter, err error) {
	header := function.FindString(ir)
	if header == "" {
		return nil, fmt.Errorf("this is not Triton's IR of a kernel: it has no tt.func public")
	}
	for matches := parameter.FindAllStringSubmatch(header, -1); len(matches) > 0; matches = matches[1:] {
		p := Parameter{Name: matches[0][1], Type: matches[0][2], MultipleOf16: strings.Contains(matches[0][3], "tt.divisibility = 16")}
		if element, ok := strings.CutPrefix(p.Type, "!tt.ptr<"); ok {
			p.Type = "*" + strings.TrimSuffix(element, ">")
		} else if p.Type = strings.TrimPrefix(p.Type, "!tt."); kindOf(p.Type) == Descriptor {
			// Its shape and strides follow it.
			matches = matches[min(2*len(dimension.FindAllString(p.Type, -1)), len(matches)-1):]
		}
		parameters = append(parameters, p)
	}
	return parameters, nil
}

// registersOf returns the most registers that a function of a cubin takes, or 0 if it does not say.
func registersOf(cubin []byte) int {
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil || file.Section(".nv.info") == nil {
		return 0
	}
	info, _ := file.Section(".nv.info").Data() // a part of it will do
	return registersIn(info)
}

// registersIn reads a cubin's attributes. Each has a format, a number, and two bytes that are its value or the size of what follows.
func registersIn(info []byte) (registers int) {
	const sizedFormat, registerCount, mostRegisters = 4, 0x2f, 255
	for len(info) >= 4 {
		end := 4
		if info[0] == sizedFormat {
			end = min(end+int(binary.LittleEndian.Uint16(info[2:])), len(info))
		}
		if info[1] == registerCount && end == 12 { // a symbol, and its count
			registers = max(registers, int(min(binary.LittleEndian.Uint32(info[8:]), mostRegisters)))
		}
		info = info[end:]
	}
	return registers
}
