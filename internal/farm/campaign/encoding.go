package campaign

import (
	_ "embed" // for the dictionary
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/bits"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/simcore"
)

// A result is stored as its JSON, whose fields every later release keeps, compressed with a
// dictionary that saves each row the fields' names. Stored rows need the dictionary to the byte:
// never edit it. A field that it lacks only compresses less well.
//
//go:embed result.dict
var dictionary []byte

const dictionaryID = 1

// The options are constant and valid, so neither constructor fails.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(dictionaryID, dictionary), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(1<<15), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderDictRaw(dictionaryID, dictionary))
		return d
	})
)

func encodeResult(r *simcore.Result) ([]byte, error) {
	text, err := json.Marshal(r)
	return compressor().EncodeAll(text, nil), err
}

// encodeFailure encodes a failed result, or only its reason if it holds a number that JSON cannot.
func encodeFailure(r *simcore.Result) []byte {
	data, err := encodeResult(r)
	if err != nil {
		data, _ = encodeResult(&simcore.Result{Status: r.Status, Reason: r.Reason})
	}
	return data
}

func decodeResult(data []byte, r *simcore.Result) error {
	text, err := decompressor().DecodeAll(data, make([]byte, 0, 2*len(dictionary)))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, r)
}

// decodeVersion1 reads a result that model version 1 stored: a varint for each entry of the
// layout, such as "cycles int64" or "events.flops float64". That of a string is its length,
// and its bytes follow; that of a float is its bits, with the bytes reversed.
func decodeVersion1(layout []string, data []byte, r *simcore.Result) error {
	type object = map[string]any // on its way to JSON
	top := object{}
	for _, entry := range layout {
		name, kind, _ := strings.Cut(entry, " ")
		n, size := binary.Uvarint(data)
		if size <= 0 || kind == "string" && n > uint64(len(data)-size) {
			return errors.New("damaged at " + name)
		}
		data = data[size:]
		parent := top
		if group, member, nested := strings.Cut(name, "."); nested {
			if top[group] == nil {
				top[group] = object{}
			}
			parent, name = top[group].(object), member
		}
		switch kind {
		case "string":
			parent[name], data = string(data[:n]), data[n:]
		case "bool":
			parent[name] = n != 0
		case "float64":
			parent[name] = math.Float64frombits(bits.ReverseBytes64(n))
		default:
			parent[name] = int64(n)
		}
	}
	text, err := json.Marshal(top)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, r)
}
