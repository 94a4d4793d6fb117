// Package trace holds the compact record of a workload's warp instructions.
// Package workload makes traces and package simcore replays them.
package trace

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"

	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
)

// Trace is a workload executed once. It never changes, so any number of
// simulations may replay it at the same time.
type Trace struct {
	trace *itrace.Trace
}

// New wraps a finished trace. It is for this module's front ends.
func New(t *itrace.Trace) *Trace { return &Trace{t} }

// Recorded returns the layout, which is this module's own and changes between releases.
func (t *Trace) Recorded() *itrace.Trace { return t.trace }

// WarpInstructions returns the instructions recorded, over all launches and blocks.
func (t *Trace) WarpInstructions() int64 { return t.trace.Instructions() }

// Bytes returns the memory that the trace occupies.
func (t *Trace) Bytes() int64 { return t.trace.Bytes() }

// Notes returns what a user should know about how the trace was made.
func (t *Trace) Notes() []string { return t.trace.Notes }

// MarshalBinary encodes the trace for a cache. Only the same model version can read it.
func (t *Trace) MarshalBinary() ([]byte, error) {
	var buf bytes.Buffer
	if err := gob.NewEncoder(&buf).Encode(t.trace.WithoutRepeats()); err != nil {
		return nil, fmt.Errorf("encode trace: %w", err)
	}
	return binary.LittleEndian.AppendUint32(buf.Bytes(), crc32.ChecksumIEEE(buf.Bytes())), nil
}

// UnmarshalBinary decodes what MarshalBinary wrote, and detects damage to it.
func (t *Trace) UnmarshalBinary(data []byte) error {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return errors.New("decode trace: the checksum does not match")
	}
	decoded := new(itrace.Trace)
	if err := gob.NewDecoder(bytes.NewReader(data[:end])).Decode(decoded); err != nil {
		return fmt.Errorf("decode trace: %w", err)
	}
	decoded.ShareRepeats()
	t.trace = decoded
	return nil
}
