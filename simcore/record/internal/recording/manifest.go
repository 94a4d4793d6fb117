package recording

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// ManifestName is the manifest's file in a recording.
const ManifestName = "workload.yaml"

// Limits are those of a launch while it is recorded, and so those of the workload. A program's
// launches have the size that they have, and only an endless loop is cut short.
var Limits = ptx.Limits{BlockInstructions: 2e9, LaunchInstructions: 1e15}

// Texture is a texture or surface object.
type Texture struct {
	Buffer *Buffer
	Type   array.Type // of a channel
	Layout ptx.Texture
}

// Finish writes the manifest and the PTX. It may change the buffers' content.
func (r *Recorder) Finish(name, description string) error {
	r.endTogether()
	r.loops.flush(len(r.loops.recent))
	for _, t := range r.device.Textures() {
		r.Include(t.Buffer)
	}
	file, err := os.Create(filepath.Join(r.dir, ManifestName))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	fmt.Fprintf(w, "name: %s\ndescription: %s\nptx: %s\n", scalar(name), scalar(description), r.modules[0].File)
	bytes := r.writeBuffers(w)
	r.writeTextures(w)
	r.writeLimits(w, bytes)
	fmt.Fprintln(w, "launches:")
	errs := []error{r.err, r.text.Flush()}
	_, err = io.Copy(w, io.NewSectionReader(r.spool, 0, 1<<62))
	errs = append(errs, err, w.Flush(), file.Close())
	for _, m := range r.modules {
		errs = append(errs, os.WriteFile(filepath.Join(r.dir, m.File), m.Text, 0o666))
	}
	return errors.Join(errs...)
}

// writeBuffers returns the buffers' total size.
func (r *Recorder) writeBuffers(w io.Writer) (bytes int64) {
	if len(r.buffers) > 0 {
		fmt.Fprintln(w, "buffers:")
	}
	for _, h := range slices.SortedFunc(maps.Values(r.buffers), func(a, b *history) int { return cmp.Compare(a.Address, b.Address) }) {
		h.restore()
		keys := []string{fmt.Sprintf("type: %s, count: %d, address: %#x", h.elementType(), len(h.Data)/h.elementType().Size(), h.Address)}
		if h.Module != nil {
			keys = append(keys, "variable: "+scalar(h.Variable))
			if r.addModule(h.Module); h.Module != r.modules[0] {
				keys = append(keys, "ptx: "+h.Module.File)
			}
		}
		if h.initial != "" {
			keys = append(keys, h.initial)
		}
		if h.isResult {
			keys = append(keys, "expect: {"+r.expectation(h)+"}")
		}
		fmt.Fprintf(w, "  %s: {%s}\n", h.Name, strings.Join(keys, ", "))
		bytes += int64(len(h.Data))
	}
	return bytes
}

func (r *Recorder) writeTextures(w io.Writer) {
	for i, t := range r.device.Textures() {
		if i == 0 {
			fmt.Fprintln(w, "textures:")
		}
		l := t.Layout
		fmt.Fprintf(w, "  %s: {buffer: %s, type: %s, channels: %d, width: %d", textureName(uint64(i+1)), t.Buffer.Name, t.Type, l.Channels, l.Width)
		for _, key := range []struct {
			text  string
			isSet bool
		}{
			{fmt.Sprint("height: ", l.Height), l.Height > 1},
			{fmt.Sprint("depth: ", l.Depth), l.Depth > 1},
			{fmt.Sprint("offset_bytes: ", l.Offset), l.Offset != 0},
			{fmt.Sprint("pitch_bytes: ", l.Pitch), l.Pitch != 0},
			{"linear: true", l.Linear},
			{"normalized: true", l.Normalized},
			{"unit_range: true", l.UnitRange},
			{"edge: wrap", l.Edge == ptx.Wrap},
			{"edge: mirror", l.Edge == ptx.Mirror},
			{"edge: border", l.Edge == ptx.Border},
		} {
			if key.isSet {
				fmt.Fprint(w, ", ", key.text)
			}
		}
		fmt.Fprintln(w, "}")
	}
}

// writeLimits raises the limits that exist to catch mistakes in a manifest written by hand.
func (r *Recorder) writeLimits(w io.Writer, bufferBytes int64) {
	const (
		usualSteps, usualMB = 100_000, 1024
		stepsPerStep        = 4 // a round of a loop counts as a step too
	)
	held := max(bufferBytes, r.data.bytes+int64(r.data.largest))
	fmt.Fprintf(w, "limits: {block_instructions: %g, launch_instructions: %g, steps: %d, buffers_mb: %d}\n",
		float64(Limits.BlockInstructions), float64(Limits.LaunchInstructions), max(stepsPerStep*r.steps, usualSteps), max(2*held>>20, usualMB))
}
