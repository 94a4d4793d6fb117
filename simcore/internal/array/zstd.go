package array

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// sizedFrom is the least content that an encoder states the size of.
const sizedFrom = 256

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })

// readZstd returns raw elements that were compressed with Zstandard.
func (f File) readZstd() (Array, error) {
	inner := File{Path: strings.TrimSuffix(f.Path, filepath.Ext(f.Path)), Type: f.Type}
	if format := inner.Format(); format != Raw {
		return Array{}, fmt.Errorf("a .zst file holds raw elements, not %s; decompress it", format)
	}
	var header zstd.Header
	if err := header.Decode(f.Data); err != nil {
		return Array{}, errors.New("this is no Zstandard file")
	}
	size := int64(min(max(header.FrameContentSize, sizedFrom), math.MaxInt64/2))
	if err := f.Admit(size); err != nil {
		return Array{}, err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return Array{}, err
	}
	inner.Data, err = decoder.DecodeAll(f.Data, make([]byte, 0, size))
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return Array{}, errors.New("its header does not give its size; run zstd on one file, not on a pipe")
	} else if err != nil {
		return Array{}, fmt.Errorf("the file is damaged: %w", err)
	}
	inner.Raw = true
	return inner.readRaw()
}
