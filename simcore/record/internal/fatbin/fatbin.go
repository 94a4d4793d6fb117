// Package fatbin reads the fat binaries in which nvcc stores a program's kernels: PTX and machine
// code for any number of chips, each perhaps compressed.
package fatbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// HeaderBytes is how much of a fat binary [Size] needs.
const HeaderBytes = 16

const (
	magic    = 0xba55ed50
	maxBytes = 1 << 30 // of a fat binary, and of an image once expanded

	flagLZ4      = 0x2000
	flagZstd     = 0x8000
	flagSpecific = 0x100000 // as sm_90a is, beside sm_90
)

var errDamaged = errors.New("the fat binary is damaged")

// Kind is the language of an [Image].
type Kind uint16

// The kinds that are read.
const (
	PTX   Kind = 1
	Cubin Kind = 2 // machine code, in an ELF file
)

// Image is the code of one source file for one chip.
type Image struct {
	Kind   Kind
	Arch   int    // 80 for sm_80
	Source string // the file's name, if it was compiled with line information

	header  imageHeader
	payload []byte
}

type imageHeader struct {
	Kind                   Kind
	_                      uint16
	HeaderBytes            uint32
	PaddedBytes            uint64
	CompressedBytes        uint32
	_, _                   uint32
	Arch                   uint32
	NameOffset, NameLength uint32
	Flags                  uint64
	_                      uint64
	ExpandedBytes          uint64
}

// Size returns the size of the fat binary that data starts with.
func Size(data []byte) (int, error) {
	if len(data) < HeaderBytes || binary.LittleEndian.Uint32(data) != magic || binary.LittleEndian.Uint16(data[6:]) != HeaderBytes {
		return 0, errDamaged
	}
	size := binary.LittleEndian.Uint64(data[8:])
	if size > maxBytes {
		return 0, errDamaged
	}
	return HeaderBytes + int(size), nil
}

// Images lists the images of one fat binary, or of several in a row as a program's file has them.
func Images(data []byte) ([]Image, error) {
	var images []Image
	for ; len(data) > 0; data = bytes.TrimLeft(data, "\x00") {
		size, err := Size(data)
		if err != nil || size > len(data) {
			return nil, errDamaged
		}
		for rest := data[HeaderBytes:size]; len(rest) > 0; {
			var image Image
			if image, rest, err = cutImage(rest); err != nil {
				return nil, err
			}
			images = append(images, image)
		}
		data = data[size:]
	}
	return images, nil
}

func cutImage(data []byte) (image Image, rest []byte, err error) {
	var h imageHeader
	least, err := binary.Decode(data, binary.LittleEndian, &h)
	start := uint64(h.HeaderBytes)
	if err != nil || start < uint64(least) || h.PaddedBytes > maxBytes || start+h.PaddedBytes > uint64(len(data)) {
		return image, nil, errDamaged
	}
	image = Image{Kind: h.Kind, Arch: int(h.Arch), header: h, payload: data[start:][:h.PaddedBytes]}
	if end := uint64(h.NameOffset) + uint64(h.NameLength); end <= start {
		image.Source = string(data[h.NameOffset:end])
	}
	return image, data[start+h.PaddedBytes:], nil
}

// Code returns the image's PTX text or ELF file.
func (image Image) Code() (code []byte, err error) {
	h := image.header
	switch {
	case h.Flags&(flagLZ4|flagZstd) == 0:
		code = image.payload
	case uint64(h.CompressedBytes) > h.PaddedBytes || h.ExpandedBytes > maxBytes:
		return nil, errDamaged
	case h.Flags&flagLZ4 != 0:
		code = make([]byte, h.ExpandedBytes)
		_, err = lz4.UncompressBlock(image.payload[:h.CompressedBytes], code)
	default:
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)); err == nil {
			defer decoder.Close()
			code, err = decoder.DecodeAll(image.payload[:h.CompressedBytes], make([]byte, 0, h.ExpandedBytes))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if image.Kind == PTX {
		code = bytes.TrimRight(code, "\x00")
	}
	return code, nil
}

// Choose returns the image of a kind for the newest chip up to arch, or else for the oldest.
// Of two for one chip, it returns the one that may use all its features.
func Choose(images []Image, kind Kind, arch int) (best Image, found bool) {
	for _, image := range images {
		newer := image.Arch > best.Arch && image.Arch <= arch
		lessNew := best.Arch > arch && image.Arch < best.Arch
		fuller := image.Arch == best.Arch && image.header.Flags&flagSpecific != 0
		if image.Kind == kind && (!found || newer || lessNew || fuller) {
			best, found = image, true
		}
	}
	return best, found
}
