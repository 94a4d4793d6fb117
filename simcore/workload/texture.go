package workload

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// texture is a view of a buffer, for texture and surface instructions.
type texture struct {
	Buffer     string     `yaml:"buffer"`
	Type       array.Type `yaml:"type"` // of a channel; by default the buffer's
	Offset     int        `yaml:"offset_bytes"`
	Pitch      int        `yaml:"pitch_bytes"`
	Width      number     `yaml:"width"`
	Height     number     `yaml:"height"`
	Depth      number     `yaml:"depth"`
	Channels   int        `yaml:"channels"`
	Linear     bool       `yaml:"linear"`
	Normalized bool       `yaml:"normalized"`
	UnitRange  bool       `yaml:"unit_range"`
	Edge       edge       `yaml:"edge"`
}

type edge ptx.Edge

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *edge) UnmarshalText(text []byte) error {
	i, err := input.Choose("edge", string(text), []string{ptx.Clamp: "clamp", ptx.Wrap: "wrap", ptx.Mirror: "mirror", ptx.Border: "border"})
	*e = edge(i)
	return err
}

// bindTextures makes each texture's object, and binds it to the references of the same name.
func (r *run) bindTextures() error {
	r.handles = map[string]uint64{}
	for _, t := range r.Textures {
		handle, err := r.newTexture(t.value)
		for _, module := range r.modules {
			if err == nil && slices.ContainsFunc(module.Variables, func(v *syntax.Variable) bool { return v.Name == t.name && v.Type.Opaque() }) {
				err = r.device.Bind(r.machine.module(module), t.name, handle)
			}
		}
		if err != nil {
			return t.Wrap(err)
		}
		r.handles[t.name] = handle
	}
	return nil
}

func (r *run) newTexture(t *texture) (uint64, error) {
	m := r.memory[t.Buffer]
	if m == nil {
		return 0, input.Errorf("a texture views a buffer, and %s is a constant", t.Buffer)
	}
	width, errWidth := t.Width.count(r.scope, "width", 1, math.MaxInt32)
	height, errHeight := t.Height.count(r.scope, "height", 1, math.MaxInt32)
	depth, errDepth := t.Depth.count(r.scope, "depth", 1, math.MaxInt32)
	if err := input.Join(errWidth, errHeight, errDepth); err != nil {
		return 0, err
	}
	return r.device.NewTexture(ptx.Texture{
		Buffer: m.held, Type: syntax.TypeNamed(strings.Replace(cmp.Or(t.Type, m.Type).String(), "i", "s", 1)), Channels: t.Channels,
		Width: width, Height: height, Depth: depth, Offset: t.Offset, Pitch: t.Pitch,
		Linear: t.Linear, Normalized: t.Normalized, UnitRange: t.UnitRange, Edge: ptx.Edge(t.Edge),
	})
}
