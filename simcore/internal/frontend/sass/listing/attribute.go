package listing

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// The sections .nv.info and .nv.info.FUNCTION are lists of attributes. Each starts with a byte for
// its format, a byte for its kind, and two bytes that hold its value or the size of what follows.

// The kinds of attribute that are read. The listing's comments name them with the prefix EIATTR.
const (
	attrMaxThreads      = 0x05
	attrParamBank       = 0x0a
	attrRequiredThreads = 0x10
	attrFrameSize       = 0x11
	attrMinStackSize    = 0x12
	attrParam           = 0x17
	attrRegisters       = 0x2f
	attrCluster         = 0x3d
	attrExplicitCluster = 0x3e
	attrMaxClusterSize  = 0x3f
	attrLargeParam      = 0x45
	attrBarriers        = 0x4c
)

type attribute struct {
	kind   byte
	words  [3]int // the first of its value
	symbol string // that its first word refers to
}

func readAttributes(data Data) ([]attribute, error) {
	const headerBytes, sizedFormat = 4, 4
	if data.Size > maxContentBytes {
		return nil, errors.New("the attributes are too long")
	}
	symbols := map[int]string{}
	for _, r := range data.Relocations {
		symbols[r.Offset] = r.Symbol
	}
	content := make([]byte, data.Size)
	copy(content, data.Bytes)
	var attributes []attribute
	for at := 0; at+headerBytes <= len(content) && content[at] != 0; {
		format, a := content[at], attribute{kind: content[at+1]}
		short := int(binary.LittleEndian.Uint16(content[at+2:]))
		if at += headerBytes; format != sizedFormat {
			a.words[0] = short
		} else {
			if at+short > len(content) {
				return nil, fmt.Errorf("attribute %#x is cut short", a.kind)
			}
			for i := range min(short/4, len(a.words)) {
				a.words[i] = int(binary.LittleEndian.Uint32(content[at+4*i:]))
			}
			a.symbol = symbols[at]
			at += short
		}
		attributes = append(attributes, a)
	}
	return attributes, nil
}

// describe applies an attribute of the module, whose first word names the function.
func (f *Function) describe(a attribute) {
	const unknown = 0xffffffff // the stack of a recursive function
	switch n := a.words[1]; a.kind {
	case attrRegisters:
		f.Registers = n
	case attrFrameSize:
		f.FrameBytes, f.StackBytes = n, max(n, f.StackBytes)
	case attrMinStackSize:
		if n != unknown {
			f.StackBytes = max(n, f.StackBytes)
		}
	}
}

// describeLaunch applies the attributes of the function's own section.
func (f *Function) describeLaunch(attributes []attribute) {
	const low16, paramSizeShift = 0xffff, 18
	for _, a := range attributes {
		switch a.kind {
		case attrMaxThreads:
			f.MaxThreads = a.words
		case attrRequiredThreads:
			f.RequiredThreads = a.words
		case attrCluster:
			f.Cluster = a.words
		case attrExplicitCluster:
			f.ExplicitCluster = true
		case attrMaxClusterSize:
			f.MaxClusterSize = a.words[0]
		case attrBarriers:
			f.Barriers = a.words[0]
		case attrParamBank:
			f.ParamBase, f.ParamBytes = a.words[1]&low16, a.words[1]>>16
		case attrParam:
			f.Params = append(f.Params, Param{Offset: a.words[1] >> 16, Size: a.words[2] >> paramSizeShift})
		case attrLargeParam:
			f.Params = append(f.Params, Param{Offset: a.words[1] >> 16, Size: a.words[2] & low16})
		}
	}
	slices.SortFunc(f.Params, func(a, b Param) int { return cmp.Compare(a.Offset, b.Offset) })
}
