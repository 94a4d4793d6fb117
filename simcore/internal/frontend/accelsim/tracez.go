package accelsim

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/internal/input"
)

// A .tracez file has, with numbers in little-endian order:
//
//	the text of the header, and a NUL
//	the size of a zstd dictionary (u32), the usual lines in a frame (u32), and the dictionary
//	for each warp: its lines (u32), its frames (u32), and each frame after its size (u32)
//	the index: the number of blocks (u32), and for each a tracezBlock and its tracezWarps
//	the offset of the index (u64)
//
// Only the index says which block a warp belongs to. A trace in a bundle cannot seek, so the file
// is passed over three times: for its end, for its index, and for its warps.

const (
	maxDictionaryBytes = 1 << 20
	maxWindowBytes     = 128 << 20
	maxBlockWarps      = 32
)

type tracezBlock struct {
	Block, Cluster, InCluster [3]uint32
	Rank, Warps               uint32
}

// tracezWarp is followed by the number of lines in each of its frames (u32).
type tracezWarp struct {
	Lines, Frames uint32
	Offset        uint64
}

// tracezIndex lists the blocks, and all their warps in the same order.
type tracezIndex struct {
	blocks []tracezBlock
	warps  []tracezWarp
}

// readTracez hands use the text that the file's .traceg would have.
func readTracez(at input.Pos, source Source, use func(io.Reader) error) error {
	var end tail
	err := source(func(r io.Reader) error {
		_, err := io.Copy(&end, r)
		return err
	})
	if err != nil {
		return err
	}
	offset := binary.LittleEndian.Uint64(end.last[:])
	if end.size < 8 || offset >= end.size-8 {
		return at.Errorf(damaged, errors.New("its last bytes do not point to an index"))
	}
	var index tracezIndex
	err = source(func(r io.Reader) error {
		if err := index.read(newPositionReader(r), offset); err != nil {
			return at.Errorf(damaged, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return source(func(r io.Reader) error {
		next, stop := iter.Pull2(index.text(newPositionReader(r)))
		defer stop()
		return use(&joinedReader{next: next, part: strings.NewReader("")})
	})
}

// tail takes the size and the last bytes of a stream.
type tail struct {
	size uint64
	last [8]byte
}

func (t *tail) Write(p []byte) (int, error) {
	n := min(len(p), len(t.last))
	copy(t.last[copy(t.last[:], t.last[n:]):], p[len(p)-n:])
	t.size += uint64(len(p))
	return len(p), nil
}

func (x *tracezIndex) read(r *positionReader, offset uint64) error {
	var blocks uint32
	if err := errors.Join(r.skipTo(offset), r.decode(&blocks)); err != nil {
		return err
	}
	for range blocks {
		var b tracezBlock
		if err := r.decode(&b); err != nil {
			return err
		}
		if b.Warps > maxBlockWarps {
			return fmt.Errorf("its index has a block of %d warps", b.Warps)
		}
		x.blocks = append(x.blocks, b)
		for range b.Warps {
			var w tracezWarp
			if err := r.decode(&w); err != nil {
				return err
			}
			if err := r.skipTo(r.position + 4*uint64(w.Frames)); err != nil {
				return err
			}
			x.warps = append(x.warps, w)
		}
	}
	return nil
}

// text yields the parts of the trace's text. Each must be read before the next is asked for.
func (x *tracezIndex) text(r *positionReader) iter.Seq2[io.Reader, error] {
	return func(yield func(io.Reader, error) bool) {
		printf := func(format string, args ...any) bool {
			return yield(strings.NewReader(fmt.Sprintf(format, args...)), nil)
		}
		header, decoder, err := r.preamble()
		if err != nil {
			yield(nil, err)
			return
		}
		defer decoder.Close()
		more, warps := printf("%s", header), x.warps
		for _, b := range x.blocks {
			more = more && printf("\n#BEGIN_TB\n\nthread block = %s\ncluster id = %s\ncluster cta = %s\ncluster rank = %d\n",
				commas(b.Block), commas(b.Cluster), commas(b.InCluster), b.Rank)
			for i, w := range warps[:b.Warps] {
				more = more && printf("\nwarp = %d\ninsts = %d\n", i, w.Lines) && r.frames(w, decoder, yield)
			}
			if warps = warps[b.Warps:]; !more || !printf("\n#END_TB\n") {
				return
			}
		}
	}
}

func commas(v [3]uint32) string { return fmt.Sprintf("%d,%d,%d", v[0], v[1], v[2]) }

// positionReader counts the bytes that are read.
type positionReader struct {
	from     *bufio.Reader
	position uint64
}

func newPositionReader(r io.Reader) *positionReader { return &positionReader{from: bufio.NewReader(r)} }

func (r *positionReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.position += uint64(n)
	return n, err
}

func (r *positionReader) decode(target any) error {
	return notEOF(binary.Read(r, binary.LittleEndian, target))
}

func (r *positionReader) skipTo(position uint64) error {
	if int64(position) < int64(r.position) {
		return errors.New("its index is out of order")
	}
	_, err := io.CopyN(io.Discard, r, int64(position-r.position))
	return notEOF(err)
}

func notEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// preamble reads all that comes before the first warp.
func (r *positionReader) preamble() (header []byte, decoder *zstd.Decoder, err error) {
	if header, err = r.from.ReadBytes(0); err != nil {
		return nil, nil, errors.New("its header has no end")
	}
	r.position += uint64(len(header))
	var sizes struct{ Dictionary, FrameLines uint32 }
	if err := r.decode(&sizes); err != nil {
		return nil, nil, err
	}
	if sizes.Dictionary > maxDictionaryBytes {
		return nil, nil, fmt.Errorf("it has a dictionary of %d bytes", sizes.Dictionary)
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes), zstd.WithDecoderMaxMemory(maxWindowBytes)}
	if dictionary := make([]byte, sizes.Dictionary); len(dictionary) > 0 {
		if err := r.decode(dictionary); err != nil {
			return nil, nil, err
		}
		options = append(options, dictionaryOption(dictionary))
	}
	decoder, err = zstd.NewReader(nil, options...)
	return header[:len(header)-1], decoder, err
}

// dictionaryOption takes a trained dictionary as such, and any other as plain content, as zstd's own library does.
func dictionaryOption(dictionary []byte) zstd.DOption {
	if strings.HasPrefix(string(dictionary), "\x37\xa4\x30\xec") {
		return zstd.WithDecoderDicts(dictionary)
	}
	return zstd.WithDecoderDictRaw(0, dictionary)
}

// frames yields the text of one warp, and reports whether more is wanted.
func (r *positionReader) frames(w tracezWarp, decoder *zstd.Decoder, yield func(io.Reader, error) bool) bool {
	const warpHeaderBytes = 8 // which the index repeats
	start := w.Offset + warpHeaderBytes
	for range w.Frames {
		var size uint32
		err := errors.Join(r.skipTo(start), r.decode(&size))
		if start = r.position + uint64(size); err == nil {
			err = decoder.Reset(io.LimitReader(r, int64(size)))
		}
		if !yield(io.MultiReader(decoder, strings.NewReader("\n")), err) || err != nil {
			return false
		}
	}
	return true
}

// joinedReader reads one part after another.
type joinedReader struct {
	next func() (io.Reader, error, bool)
	part io.Reader
}

func (j *joinedReader) Read(p []byte) (int, error) {
	for {
		if n, err := j.part.Read(p); n > 0 || !errors.Is(err, io.EOF) {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return n, err
		}
		part, err, ok := j.next()
		if !ok {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		j.part = part
	}
}
