package accelsim

import (
	"bytes"
	"math"
	"strconv"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	newestVersion = 6
	// windowBytes is the size of the shared and the local window in the generic address space.
	windowBytes = 16 << 20
)

type header struct {
	name                  string
	grid, block           [3]int
	shared, registers     int
	sharedBase, localBase uint64
	version               float64
	lineInfo              bool
	// extended says that lines have the fields of version 6. A tracer that knows them also writes them
	// as version 5, if it records no values; its blocks' cluster lines give that away.
	extended bool
}

// readHeader reads the lines "-key = value", and stops on the first line after them.
func readHeader(s *scanner) header {
	var h header
	for s.next() && s.rest[0] == '-' {
		switch {
		case s.keyed("-kernel name"):
			h.name = string(s.rest)
		case s.keyed("-grid dim"):
			h.grid = s.triple("a grid dimension", [3]int{math.MaxInt32, 1 << 16, 1 << 16})
		case s.keyed("-block dim"):
			h.block = s.triple("a block dimension", [3]int{1025, 1025, 1025})
		case s.keyed("-shmem"):
			h.shared = s.count("the shared memory size", windowBytes)
		case s.keyed("-nregs"):
			h.registers = s.count("the register count", zeroRegister+1)
		case s.keyed("-shmem base_addr"):
			h.sharedBase = s.hex("an address")
		case s.keyed("-local mem base_addr"):
			h.localBase = s.hex("an address")
		case s.keyed("-enable lineinfo"):
			h.lineInfo = s.count("the lineinfo flag", 1) == 1
		case s.keyed("-accelsim tracer version"):
			var err error
			if h.version, err = strconv.ParseFloat(string(bytes.Trim(s.rest, `"`)), 64); err != nil {
				s.expected("a version number", s.rest)
			} else if h.version > newestVersion {
				s.fail("tracer version %s is not supported; versions up to %d are", s.rest, newestVersion)
			}
		}
	}
	h.extended = h.version >= 6
	if h.blocks() == 0 || h.threads() == 0 {
		s.fail(`this is no Accel-Sim trace: its header lacks "-grid dim" or "-block dim"`)
	} else if h.threads() > 1024 {
		s.fail("a block of %d threads passes CUDA's limit of 1024", h.threads())
	}
	return h
}

func (h *header) blocks() int  { return h.grid[0] * h.grid[1] * h.grid[2] }
func (h *header) threads() int { return h.block[0] * h.block[1] * h.block[2] }

// hasClusterWindow reports whether the shared window is as Hopper's, which holds a whole cluster's blocks and starts at a multiple of 4 GiB.
func (h *header) hasClusterWindow() bool {
	return h.extended && h.sharedBase != 0 && uint32(h.sharedBase) == 0
}

// spaceOf tells where a generic address points.
func (h *header) spaceOf(address uint64) trace.Space {
	switch {
	case address-h.sharedBase < windowBytes:
		return trace.Shared
	case h.localBase != 0 && address-h.localBase < windowBytes:
		return trace.Local
	case h.hasClusterWindow() && address-h.sharedBase < trace.MaxClusterBlocks*windowBytes:
		return trace.Shared
	}
	return trace.Global
}
