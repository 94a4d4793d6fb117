package sass

import (
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var textureOpcodes = opcodeTable{
	"TEX": (*translator).sample, "TLD": (*translator).sample, "TLD4": (*translator).sample,
	"SULD": (*translator).loadSurface, "SUST": (*translator).storeSurface,
}

// geometry is the shape of a texture or surface.
type geometry struct {
	name        string // in PTX
	coordinates int    // with the layer, if it has layers
}

var geometries = map[string]geometry{
	"1D": {".1d", 1}, "2D": {".2d", 2}, "3D": {".3d", 3}, "ARRAY_1D": {".a1d", 2}, "ARRAY_2D": {".a2d", 3},
	"1D_ARRAY": {".a1d", 2}, "2D_ARRAY": {".a2d", 3},
}

// boundHandle takes the operands that name a handle in a uniform register or in a constant bank.
func (t *translator) boundHandle() value {
	if t.nextIs(listing.UniformRegister) {
		handle := t.read(t.nextRegister())
		t.require(t.immediate() == 0)
		return handle
	}
	return t.constant(place{bank: int(t.immediate()), offset: 4 * int(t.immediate()), size: 4})
}

// sample translates the instructions that read a texture. Their arguments are the layer, the coordinates, the handle
// if it is in a general register, and the level of detail. The first two channels go to the second destination.
func (t *translator) sample() {
	t.ignore("LZ", "NODEP", "NDV", "T", "P")
	gathered := strings.ToLower(t.OneOf("R", "G", "A"))
	inRegister, hasLevel := t.Take("B"), t.OneOf("LL", "LB") != ""
	t.require(t.optionalFlag() == discarded)
	later, earlier, first, second := t.nextRegister(), t.nextRegister(), t.nextRegister(), discarded
	if t.nextIs(listing.Register) {
		second = t.nextRegister()
	}
	if t.in.Opcode == "TLD4" && gathered == "" { // B is then a channel
		gathered, inRegister = either(inRegister, "b", "r"), t.Take("B") || t.nextIs(listing.Word) && inRegister
	}
	handle := none
	if !t.nextIs(listing.Word) {
		handle = t.boundHandle()
	}
	g, mask := geometries[t.next(listing.Word).Name], int64(0xf)
	if t.nextIs(listing.Integer) {
		mask = t.immediate()
	}
	total, inFirst := g.coordinates+either(inRegister, 1, 0)+either(hasLevel, 1, 0), g.coordinates
	if t.Take("SCR") { // the arguments are shared out evenly
		inFirst = (total + 1) / 2
	}
	if !t.require(g.coordinates > 0 && inRegister == (handle == none)) {
		return
	}
	arguments := slices.Concat(t.readWords(first, inFirst), t.readWords(second, total-inFirst))
	if inRegister {
		handle = arguments[g.coordinates]
	}
	name := map[string]string{"TEX": "tex" + g.name + ".v4.f32.f32", "TLD": "tex" + g.name + ".v4.f32.s32", "TLD4": "tld4." + gathered + g.name + ".v4.f32.f32"}[t.in.Opcode]
	channels := t.temporaries(syntax.B32, 4)
	t.do(name, written(vector(channels...)), atCoordinates(t.extend(handle, false), arguments[:g.coordinates]...))
	destinations := []register{earlier, earlier.plus(1), later, later.plus(1)}
	for i, v := range channels {
		if mask>>i&1 != 0 {
			t.set(destinations[0], v)
			destinations = destinations[1:]
		}
	}
}

// surface takes the modifiers of a surface access, and returns PTX's.
func (t *translator) surface() (modifiers string, g geometry, p payload) {
	t.ignoreCaching()
	t.require(t.Take("D") && t.Take("BA"))
	g, p = takeAs(t, geometries), takeAs(t, payloads)
	outside := takeAs(t, map[string]string{"": ".clamp", "TRAP": ".trap", "IGN": ".zero"})
	return ".b" + g.name + p.modifiers + outside, g, p
}

// surfaceCoordinates takes them, and returns them with the layer first.
func (t *translator) surfaceCoordinates(g geometry) []value {
	coordinates := t.readWords(registerOf(listing.Register, t.next(listing.Memory).Address.Base), g.coordinates)
	if last := len(coordinates) - 1; strings.HasPrefix(g.name, ".a") {
		return append(coordinates[last:], coordinates[:last]...)
	}
	return coordinates
}

func (t *translator) surfaceHandle() value {
	if t.nextIs(listing.Register) {
		return t.extend(t.integer(), false)
	}
	return t.extend(t.boundHandle(), false)
}

func (t *translator) loadSurface() {
	modifiers, g, p := t.surface()
	d, coordinates, results := t.nextRegister(), t.surfaceCoordinates(g), t.temporaries(syntax.B32, p.words)
	t.do("suld"+modifiers, written(vector(results...)), atCoordinates(t.surfaceHandle(), coordinates...))
	t.setWords(d, results)
}

func (t *translator) storeSurface() {
	modifiers, g, p := t.surface()
	coordinates, data := t.surfaceCoordinates(g), t.readWords(t.nextRegister(), p.words)
	t.do("sust"+modifiers, atCoordinates(t.surfaceHandle(), coordinates...), vector(data...))
}
