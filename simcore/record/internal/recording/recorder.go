// Package recording writes what a program does on the device as a workload: a manifest, its PTX
// files and its data.
//
// Work is put off until a recorded launch needs it. A buffer's content is stored when a launch first
// reaches it, and later changes from outside the recording (the host's writes, and launches that
// are left out) are stored when a launch reaches it again. So memory that no recorded kernel uses
// costs nothing. Every buffer keeps its address, so pointers within data need no translation.
//
// Steps go to a file as they come, so memory does not grow with the number of launches.
package recording

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// maxTogether is the most kernels that a GPU runs at once.
const maxTogether = 128

// Module is a PTX file.
type Module struct {
	*ptx.Module // whose File is its name in the workload
	Text        []byte
}

// Kernel is an entry of a module.
type Kernel struct {
	*ptx.Entry
	Signature
	Module    *Module
	Registers int // 0 if unknown

	spelling string // in the manifest, once it is needed
}

// Launch is one run of a kernel.
type Launch struct {
	Kernel      *Kernel
	Grid, Block [3]int
	Cluster     [3]int // zeros unless the launch gives one
	Cooperative bool
	SharedBytes int
	Args        [][]byte
	// Number counts all the program's launches from 1. After is the highest number among the
	// launches that must end before this one starts.
	Number, After int
}

// ForExecutor returns the launch as the executor takes it.
func (l *Launch) ForExecutor() ptx.Launch {
	return ptx.Launch{
		Entry: l.Kernel.Entry, Grid: l.Grid, Block: l.Block, Cluster: l.Cluster, Cooperative: l.Cooperative,
		SharedBytes: l.SharedBytes, Args: l.Args, Limits: Limits,
	}
}

// Device tells what a kernel's arguments stand for.
type Device interface {
	// BufferAt returns the buffer that a pointer points into or just past, or nil.
	BufferAt(address uint64) *Buffer
	// Textures returns every texture and surface object so far, in the order of their handles.
	Textures() []Texture
}

// Total sums a kernel's recorded launches.
type Total struct {
	Kernel       string
	Launches     int
	Instructions int64 // of warps
}

// A Recorder writes one workload into a folder. Its first failure is kept for [Recorder.Err].
type Recorder struct {
	dir    string
	device Device
	data   *dataFiles
	err    error

	buffers map[*Buffer]*history
	modules []*Module // the first is the manifest's default
	totals  map[*Kernel]*Total
	order   []*Total // by first launch

	launch *Launch    // under way
	used   []*history // by it

	// The latest launches, which may overlap, with the writes between them.
	together      []step
	firstTogether int // the number of the first

	loops loopFinder
	steps int // each round of a loop counted
	spool *os.File
	text  *bufio.Writer // to spool
}

// New starts a recording in dir, which must be empty.
func New(dir string, device Device) (*Recorder, error) {
	r := &Recorder{dir: dir, device: device, buffers: map[*Buffer]*history{}, totals: map[*Kernel]*Total{}}
	var err error
	if r.data, err = newDataFiles(dir); err != nil {
		return nil, err
	}
	if r.spool, err = os.CreateTemp(dir, "steps"); err != nil {
		return nil, err
	}
	r.text = bufio.NewWriter(r.spool)
	r.loops.emit = func(s step) { s.write(r.text) }
	return r, os.Remove(r.spool.Name())
}

// Err returns the first failure to write.
func (r *Recorder) Err() error { return r.err }

// Close releases the recorder's open file.
func (r *Recorder) Close() error { return r.spool.Close() }

// Discard closes the recorder and deletes what it has written.
func (r *Recorder) Discard() error {
	return errors.Join(r.Close(), os.RemoveAll(filepath.Join(r.dir, dataDir)))
}

// Totals returns the recorded kernels, in the order of their first launches.
func (r *Recorder) Totals() []Total {
	totals := make([]Total, len(r.order))
	for i, t := range r.order {
		totals[i] = *t
	}
	return totals
}

// Begin starts a launch. The caller then executes it, calling [Recorder.Access] as it goes, and
// ends it with [Recorder.End].
func (r *Recorder) Begin(l *Launch) {
	r.launch, r.used = l, r.used[:0]
	r.addModule(l.Kernel.Module)
	// What the arguments point to is brought up to date even if the kernel then passes it over.
	// That keeps a loop's rounds alike, and serves a manifest that someone has edited.
	for i, arg := range l.Args {
		if b, _ := r.pointee(arg); b != nil {
			r.history(b).suggestType(l.Kernel.pointeeType(i))
			r.Access(b, false)
		}
		r.accessTensors(arg)
	}
}

// Access must be called before the launch first reads a buffer, and before it first writes it.
func (r *Recorder) Access(b *Buffer, writes bool) {
	h := r.history(b)
	if h.usedBy != r.launch.Number {
		h.usedBy, r.used = r.launch.Number, append(r.used, h)
		h.writes = r.catchUp(h)
	}
	h.isResult = h.isResult || writes
}

// End records the launch, after the writes that it needs.
func (r *Recorder) End(instructions int64) {
	l := r.launch
	if l.After >= r.firstTogether || l.Number-r.firstTogether >= maxTogether {
		r.endTogether()
	}
	// The executor's threads reach buffers in any order.
	slices.SortFunc(r.used, func(a, b *history) int { return cmp.Compare(a.Address, b.Address) })
	for _, h := range r.used {
		r.addWrites(h.writes...)
		if h.Shared {
			h.expectUnannouncedWrites()
		}
	}
	if len(r.together) == 0 {
		r.firstTogether = l.Number
	}
	r.together = append(r.together, r.launchStep(l))
	r.steps++

	t := r.totals[l.Kernel]
	if t == nil {
		t = &Total{Kernel: l.Kernel.Title}
		r.totals[l.Kernel], r.order = t, append(r.order, t)
	}
	t.Launches++
	t.Instructions += instructions
}

// Copy records a copy within the device as such, if what it reads is as the recording left it,
// and otherwise as a write by the host. It must be called before the copy.
func (r *Recorder) Copy(to *Buffer, toOffset int, from *Buffer, fromOffset, size int) {
	source := r.buffers[from]
	if source == nil || !source.isCurrent() || to.Shared {
		r.WillWrite(to, toOffset, size)
		return
	}
	target := r.history(to)
	target.suggestType(source.elementType())
	width, sourceWidth := target.elementType().Size(), source.elementType().Size()
	if toOffset%width != 0 || size%width != 0 || fromOffset%sourceWidth != 0 {
		r.WillWrite(to, toOffset, size)
		return
	}
	r.endTogether()
	r.addWrites(r.catchUp(target)...)
	target.isResult = target.isResult || source.isResult
	var s stepText
	s.printf("write: {to: ")
	s.pointer(target, toOffset)
	s.printf(", from: ")
	s.pointer(source, fromOffset)
	s.printf(", count: %s}", s.number(int64(size/width)))
	r.addWrites(s.step())
}

func (r *Recorder) addWrites(writes ...step) {
	r.steps += len(writes)
	if len(r.together) > 0 {
		r.together = append(r.together, writes...)
		return
	}
	for _, w := range writes {
		r.loops.add(w)
	}
}

// endTogether makes one step of the launches that may overlap.
func (r *Recorder) endTogether() {
	switch len(r.together) {
	case 0:
	case 1:
		r.loops.add(r.together[0])
	default:
		var s stepText
		s.printf("together:")
		for _, inner := range r.together {
			s.printf("\n  - %s", inner.shape)
			s.numbers = append(s.numbers, inner.numbers...)
		}
		r.steps++
		r.loops.add(s.step())
	}
	r.together = r.together[:0]
}

func (r *Recorder) addModule(m *Module) {
	if !slices.Contains(r.modules, m) {
		r.modules = append(r.modules, m)
	}
}

func (r *Recorder) launchStep(l *Launch) step {
	var s stepText
	k := l.Kernel
	s.printf("{")
	if k.Module != r.modules[0] {
		s.printf("ptx: %s, ", k.Module.File)
	}
	s.printf("kernel: %s, grid: %s, block: %s", k.manifestName(), s.extent(l.Grid), s.extent(l.Block))
	if l.Cluster != [3]int{} {
		s.printf(", cluster: %s", s.extent(l.Cluster))
	}
	if l.Cooperative {
		s.printf(", cooperative: true")
	}
	if k.Registers != 0 {
		s.printf(", registers: %d", k.Registers)
	}
	if l.SharedBytes != 0 {
		s.printf(", shared_bytes: %s", s.number(int64(l.SharedBytes)))
	}
	s.printf(", args: [")
	for i := range l.Args {
		if i > 0 {
			s.printf(", ")
		}
		r.argument(&s, k, i, l.Args[i])
	}
	s.printf("]}")
	return s.step()
}

// manifestName returns the kernel's C++ name where that can mean no other, or else its name in the PTX.
func (k *Kernel) manifestName() string {
	const longest = 100
	if k.spelling == "" {
		isAlike := func(e *ptx.Entry) bool {
			title := Demangle(e.Name).Title
			return e != k.Entry && (title == k.Title || strings.HasPrefix(title, k.Title+"<"))
		}
		if k.spelling = k.Title; len(k.Title) > longest || slices.ContainsFunc(k.Module.Entries, isAlike) {
			k.spelling = k.Name
		}
		k.spelling = scalar(k.spelling)
	}
	return k.spelling
}

var needsNoQuotes = regexp.MustCompile(`^[\w$][\w$<>-]*$`)

// scalar returns text as YAML.
func scalar(text string) string {
	if needsNoQuotes.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
