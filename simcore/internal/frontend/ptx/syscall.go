package ptx

import (
	"io"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// maxStringBytes bounds a string that a kernel prints.
const maxStringBytes = 1 << 12

// systemCall is a function that the driver provides.
type systemCall struct {
	args int
	run  func(w *warp, lane int, args []uint64) uint64
}

var systemCalls = map[string]systemCall{
	"vprintf":      {2, (*warp).printf},
	"__assertfail": {5, (*warp).failAssertion},
	"malloc":       {1, (*warp).malloc},
	"free":         {1, (*warp).free},
}

func (d *decoder) systemCall(site *callSite, name string) {
	call, known := systemCalls[name]
	if !known || len(site.args) != call.args {
		d.refuse("a call of %s, which the file does not define", name)
		return
	}
	if name == "__assertfail" {
		d.goesTo()
	}
	significant := uint64(1)<<d.module.AddressBits - 1
	d.does(trace.Branch, func(w *warp, active uint64) {
		if !w.inOrder() {
			return
		}
		args := make([]uint64, call.args)
		for lane := range vector.Each(active) {
			for i, s := range site.args {
				args[i] = w.slotValue(w.frame, s, lane) & significant
			}
			w.spent += syscallCost
			result := call.run(w, lane, args)
			for _, s := range site.results {
				w.setSlot(w.frame, s, lane, result)
			}
		}
	})
}

// peek returns the number at a generic address, or 0 after a fault.
func (w *warp) peek(lane int, pointer, size uint64) (value uint64) {
	a := access{significant: 1<<w.module.AddressBits - 1, size: size, align: 1, reads: true, unrecorded: true}
	w.pointers[lane] = pointer
	w.spent++
	w.resolveLanes(&a, 1<<lane, func(data []byte, _ uint64) { value = loadBytes(data[w.offsets[lane]:], size) })
	return value
}

func (w *warp) peekString(lane int, pointer uint64) string {
	if pointer == 0 {
		return "(null)"
	}
	var text []byte
	for len(text) < maxStringBytes {
		c := w.peek(lane, pointer+uint64(len(text)), 1)
		if c == 0 {
			break
		}
		text = append(text, byte(c))
	}
	return string(text)
}

func (w *warp) printf(lane int, args []uint64) uint64 {
	at, taken := args[1], uint64(0)
	text := formatC(w.peekString(lane, args[0]), cArguments{
		pointerBytes: uint64(w.module.AddressBits / 8),
		next: func(size uint64) uint64 {
			at = alignUp(at, size) + size
			taken++
			return w.peek(lane, at-size, size)
		},
		text: func(pointer uint64) string { return w.peekString(lane, pointer) },
	})
	if w.Output != nil && w.err == nil {
		_, w.err = io.WriteString(w.Output, text)
	}
	return taken
}

func (w *warp) failAssertion(lane int, args []uint64) uint64 {
	w.failLane(lane, "fails the assertion %q at %s:%d", w.peekString(lane, args[0]), w.peekString(lane, args[1]), uint32(args[2]))
	return 0
}

const heapName = "from malloc"

// malloc returns null when the heap is full, as on a GPU.
func (w *warp) malloc(_ int, args []uint64) uint64 {
	d, size := w.device, args[0]
	if size > maxHeapBytes-d.heapBytes || len(d.buffers) >= maxBuffers {
		return 0
	}
	d.heapBytes += size
	d.usedHeap = true
	w.spent += int(size / 256)
	b := d.Alloc(heapName, int64(size))
	if w.module.AddressBits == 64 { // its number alone sets it apart, so that it depends on no mapped buffer
		b.Address -= b.start - firstBuffer
	}
	return b.Address
}

func (w *warp) free(lane int, args []uint64) uint64 {
	switch b, start := w.device.owner(args[0], w.module.AddressBits < 64); {
	case args[0] == 0:
	case b == nil || start != args[0] || b.Name != heapName || b.space != syntax.SpaceGlobal:
		w.failLane(lane, "frees %#x, which malloc did not return", args[0])
	default:
		w.device.heapBytes -= uint64(len(b.Data))
		b.Name, b.Data = "already freed", nil
		w.forgetMemory()
	}
	return 0
}
