// Package accelsim reads the SASS traces of Accel-Sim's tracer, versions up to 6: plain, xz or .tracez.
//
// The text is streamed: only the block being read is held, and that in the trace's compact form.
// A trace is machine code already, so it is never lowered.
package accelsim

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// ListedFile is a line of a kernel list that names a trace.
type ListedFile struct {
	input.Pos
	Path string
	// Copies is what the host copied to the device since the trace before.
	Copies []Copy
}

// Copy is some bytes at an address of the traced GPU.
type Copy struct{ Address, Bytes uint64 }

// ParseList returns the traces that a kernelslist.g launches, in order.
func ParseList(file string, data []byte) ([]ListedFile, error) {
	var files []ListedFile
	var copies []Copy
	for i, line := range strings.Split(string(input.Text(data)), "\n") {
		line = strings.TrimSpace(line)
		at := input.Pos{File: file, Line: i + 1}
		if strings.HasPrefix(line, "MemcpyHtoD") {
			var c Copy
			if _, err := fmt.Sscanf(strings.ReplaceAll(line, " ", ""), "MemcpyHtoD,%v,%d", &c.Address, &c.Bytes); err != nil {
				return nil, at.Errorf("expected a copy such as MemcpyHtoD,0x7f1269c00000,4096")
			}
			copies = append(copies, c)
		} else if !strings.HasPrefix(line, "#") && (strings.HasPrefix(line, "kernel") || IsTrace(line)) {
			files, copies = append(files, ListedFile{at, line, copies}), nil
		}
	}
	if len(files) == 0 {
		return nil, input.Pos{File: file}.Errorf("the list names no trace, such as kernel-1.traceg")
	}
	return files, nil
}

// IsTrace reports whether a file's name is that of one kernel's trace.
func IsTrace(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".xz")
	return strings.HasSuffix(name, ".traceg") || strings.HasSuffix(name, ".trace") || strings.HasSuffix(name, ".tracez")
}

// Importer adds traces to a trace, a launch for each.
type Importer struct {
	Builder *trace.Builder
	// Opcodes holds the user's units, by mnemonic in upper case. They go before the built-in table.
	Opcodes map[string]Unit
	// Adjust may change or refuse what a trace says of its launch.
	Adjust func(*trace.Geometry) error
	// Admit is asked now and then whether the trace may take so many bytes.
	Admit func(bytes int64) error

	kernels   map[string]*kernel
	unknown   map[string]input.Pos // where each unknown mnemonic was first met
	codeBytes int64
	pages     pageTable
}

// file is the state of reading one trace.
type file struct {
	*Importer
	*scanner
	header
	fields
	warpState
	kernel   *kernel
	launch   *trace.LaunchBuilder
	logs     []*trace.Log
	clusters clusters
	signals  []trace.Signal
	key      []byte
}

// A Source hands a file's bytes to use, from the first, each time that it is called.
type Source func(use func(io.Reader) error) error

// Read adds the trace of the file with that name. Unknown opcodes wait for [Importer.Finish].
func (im *Importer) Read(ctx context.Context, name string, source Source) error {
	read := func(text io.Reader) error { return im.readText(ctx, name, text) }
	if strings.HasSuffix(strings.ToLower(name), ".tracez") {
		return readTracez(input.Pos{File: name}, source, read)
	}
	return source(read)
}

func (im *Importer) readText(ctx context.Context, name string, r io.Reader) error {
	s, err := newScanner(name, r)
	if err != nil {
		return err
	}
	f := &file{Importer: im, scanner: s, header: readHeader(s)}
	if f.err != nil {
		return f.err
	}
	if im.Builder.Shape().WarpSize != warpSize {
		im.Builder.MarkInfeasible("an Accel-Sim trace is recorded in warps of 32 lanes")
		return nil
	}
	geometry := trace.Geometry{GridBlocks: f.blocks(), Threads: f.threads(), Registers: max(f.registers, 1), SharedBytes: f.shared}
	if err := im.Adjust(&geometry); err != nil {
		return input.Pos{File: name}.Wrap(err)
	}
	if im.kernels == nil {
		im.kernels, im.unknown = map[string]*kernel{}, map[string]input.Pos{}
	}
	if f.kernel = im.kernels[f.name]; f.kernel == nil {
		f.kernel = &kernel{im.Builder.NewKernel(f.name, nil, nil), map[string]*decoded{}, map[uint64]uint64{}}
		im.kernels[f.name] = f.kernel
	}
	f.launch = im.Builder.Launch(f.kernel.Kernel, geometry)
	for range f.launch.WarpsPerBlock {
		f.logs = append(f.logs, f.launch.NewLog())
	}
	return f.body(ctx)
}

func (f *file) body(ctx context.Context) error {
	seen := map[int]uint64{} // a bit for each block
	for more := len(f.rest) > 0; more; more = f.next() {
		switch {
		case string(f.rest) == "#BEGIN_TB":
			f.threadBlock(ctx, seen)
		case f.rest[0] == '#':
		case len(seen) == 0:
			f.fail("expected #BEGIN_TB; a .trace file must first be regrouped by Accel-Sim's post-traces-processing")
		default:
			f.expected("#BEGIN_TB", f.rest)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if len(seen) == 0 {
		f.fail("the trace holds no thread block")
	}
	f.finishClusters()
	return f.err
}

func (f *file) threadBlock(ctx context.Context, seen map[int]uint64) {
	if !f.line("thread block") {
		return
	}
	at := f.triple("a block coordinate", f.grid)
	index := at[0] + f.grid[0]*(at[1]+f.grid[1]*at[2])
	if seen[index/64]>>(index%64)&1 != 0 {
		f.fail("block %d,%d,%d comes twice", at[0], at[1], at[2])
	}
	seen[index/64] |= 1 << (index % 64)
	for f.next() && string(f.rest) != "#END_TB" {
		if f.clusterLine() {
			continue
		}
		if !f.keyed("warp") {
			f.expected(`"warp =" or #END_TB`, f.rest)
		}
		log := f.logs[f.count("the warp number", len(f.logs)-1)]
		if log.Len() > 0 {
			f.fail("the warp comes twice in its block")
		}
		if f.line("insts") {
			f.warp(ctx, log, f.count("the instruction count", math.MaxInt))
		}
	}
	if len(f.rest) == 0 {
		f.fail("the file is cut off: #END_TB is missing")
	}
	if f.err == nil {
		f.launch.AddBlock(index, f.logs)
		f.admit(ctx)
	}
}

func (f *file) warp(ctx context.Context, log *trace.Log, count int) {
	f.warpState = warpState{}
	defer f.polling.end(log)
	for i := range count {
		if !f.next() || f.rest[0] == '#' || f.rest[0] == 'w' {
			f.fail("the warp is cut off after %d of its %d instructions", i, count)
			return
		}
		f.instruction(log)
		if i%4096 == 4095 {
			f.admit(ctx)
		}
	}
}

// line moves to the next line, which must start with "key =".
func (f *file) line(key string) bool {
	if !f.next() {
		f.fail("the file is cut off before %q", key+" =")
	} else if !f.keyed(key) {
		f.expected(`"`+key+` ="`, f.rest)
	}
	return f.err == nil
}

func (f *file) admit(ctx context.Context) {
	size := f.Builder.Bytes() + f.codeBytes
	for _, log := range f.logs {
		size += 2 * log.Bytes() // it is copied to the trace when its block ends
	}
	if f.err == nil {
		f.err = f.Wrap(f.Admit(size))
	}
	if f.err == nil {
		f.err = ctx.Err()
	}
}

func (f *file) unitOf(s *sass) Unit {
	if unit, ok := f.Opcodes[s.mnemonic]; ok {
		f.Builder.Note(fmt.Sprintf("%s is timed on the unit that the manifest maps it to", s.mnemonic))
		return unit
	}
	if class, ok := s.asyncClass(); ok && s.extended {
		return Unit{class: class}
	}
	unit, ok := knownOpcodes()[s.mnemonic]
	if _, listed := f.unknown[s.mnemonic]; !ok && !listed {
		f.unknown[s.mnemonic] = f.Pos
	}
	if unit.unmodelled {
		f.Builder.Note(fmt.Sprintf("%s takes an issue slot and nothing else, as only a trace of version 6 has its operands", s.mnemonic))
	}
	return unit
}

// Finish reports all the unknown opcodes of the traces read.
func (im *Importer) Finish() error {
	if len(im.unknown) == 0 {
		return nil
	}
	var places, example []string
	for _, mnemonic := range slices.Sorted(maps.Keys(im.unknown)) {
		places = append(places, fmt.Sprintf("  %s: %.40s", im.unknown[mnemonic], mnemonic))
		example = append(example, fmt.Sprintf("%.40s: logic", mnemonic))
	}
	return input.Errorf("unknown opcodes:\n%s\nMap each to a unit in a manifest that has \"trace: FILE\" and \"opcodes: {%s}\".\nThe units are %s",
		strings.Join(places, "\n"), strings.Join(example, ", "), strings.Join(unitNames(), ", "))
}
