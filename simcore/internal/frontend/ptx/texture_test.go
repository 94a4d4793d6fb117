package ptx_test

import (
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

func TestTexturesAndSurfaces(t *testing.T) {
	plane := ptx.Texture{Type: syntax.F32, Width: 4, Height: 2}
	with := func(change func(*ptx.Texture)) ptx.Texture {
		changed := plane
		change(&changed)
		return changed
	}
	for _, c := range []struct {
		code    string
		texture ptx.Texture
		want    []float32
	}{
		{"tex.1d.v4.f32.s32 v, [named, {5}]", ptx.Texture{Type: syntax.F32}, []float32{15, 0, 0, 0}},
		{"tex.1d.v4.f32.s32 v, [h, {8}]", ptx.Texture{Type: syntax.F32}, []float32{0, 0, 0, 0}},
		{"tex.1d.v4.f32.s32 v, [h, {1}]", ptx.Texture{Type: syntax.F32, Channels: 4}, []float32{14, 15, 16, 17}},
		{"tex.2d.v4.f32.f32 v, [h, {9.0, 1.5}]", plane, []float32{17, 0, 0, 0}},
		{"tex.2d.v4.f32.f32 v, [h, {0.5, 0.5}], {1, 1}", plane, []float32{15, 0, 0, 0}},
		{"tex.a1d.v4.f32.f32 v, [h, {7, 2.5}]", plane, []float32{16, 0, 0, 0}},
		{"tex.2d.v4.f32.f32 v, [h, {0.75, 1.0}]", with(func(t *ptx.Texture) { t.Linear = true }), []float32{12.25, 0, 0, 0}},
		{"tex.2d.v4.f32.f32 v, [h, {-0.1, 0.0}]", with(func(t *ptx.Texture) { t.Normalized, t.Edge = true, ptx.Wrap }), []float32{13, 0, 0, 0}},
		{"tex.2d.v4.f32.f32 v, [h, {5.5, 0.0}]", with(func(t *ptx.Texture) { t.Edge = ptx.Mirror }), []float32{12, 0, 0, 0}},
		{"tex.1d.v4.f32.s32 v, [h, {0}]", ptx.Texture{Type: syntax.U8, Channels: 4, UnitRange: true}, []float32{0, 0, 32. / 255, 65. / 255}},
		{"tld4.r.2d.v4.f32.f32 v, [h, {1.0, 1.0}]", plane, []float32{14, 15, 11, 10}},
		{"txq.width.b32 v.x, [h]; cvt.rn.f32.u32 v.x, v.x", plane, []float32{4, 0, 0, 0}},
		{"sust.b.2d.b32.trap [h, {4, 1}], {0f40000000}; suld.b.2d.v4.b32.trap v, [h, {0, 1}]", plane, []float32{14, 2, 16, 17}},
		{"suld.b.2d.b32.clamp {v.x}, [h, {64, 0}]; suld.b.2d.b32.zero {v.y}, [h, {64, 0}]", plane, []float32{13, 0, 0, 0}},
	} {
		t.Run(c.code, func(t *testing.T) {
			g := newGPU(load(t, header+`.global .texref named; .entry k(.param .u64 handle, .param .u64 out) {
				.reg .v4 .f32 v; .reg .b64 h; ld.param.u64 h, [handle]; `+c.code+`; ld.param.u64 h, [out]; st.v4.f32 [h], v; }`))
			c.texture.Buffer = upload(g.Device, generate(8, func(i int) float32 { return float32(10 + i) }))
			handle, err := g.NewTexture(c.texture)
			if err == nil {
				err = g.Bind(g.module, "named", handle)
			}
			if err != nil {
				t.Fatal(err)
			}
			out := g.Alloc("out", 16)
			g.run(t, "k", 1, 1, handle, out)
			expect(t, out, c.want)
		})
	}
}
