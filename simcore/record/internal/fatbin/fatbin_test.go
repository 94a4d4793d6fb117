package fatbin

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func pack(t testing.TB, images ...imageHeader) []byte {
	const text = ".version\x00\x00\x00\x00\x00\x00\x00\x00"
	var body bytes.Buffer
	for _, h := range images {
		h.HeaderBytes, h.PaddedBytes = uint32(binary.Size(h)), uint64(len(text))
		if err := binary.Write(&body, binary.LittleEndian, h); err != nil {
			t.Fatal(err)
		}
		body.WriteString(text)
	}
	header := binary.LittleEndian.AppendUint64(nil, HeaderBytes<<48|1<<32|magic)
	return append(binary.LittleEndian.AppendUint64(header, uint64(body.Len())), body.Bytes()...)
}

func TestChoose(t *testing.T) {
	images, err := Images(pack(t, imageHeader{Kind: PTX, Arch: 100}, imageHeader{Kind: PTX, Arch: 75},
		imageHeader{Kind: Cubin, Arch: 86}, imageHeader{Kind: PTX, Arch: 90}, imageHeader{Kind: PTX, Arch: 80}))
	if err != nil {
		t.Fatal(err)
	}
	for arch, want := range map[int]int{52: 75, 75: 75, 89: 80, 90: 90, 120: 100} {
		image, _ := Choose(images, PTX, arch)
		if code, err := image.Code(); image.Arch != want || string(code) != ".version" || err != nil {
			t.Errorf("for sm_%d: sm_%d with %q and %v, want sm_%d", arch, image.Arch, code, err, want)
		}
	}
	if image, found := Choose(images[:2], Cubin, 86); found {
		t.Errorf("found a cubin among PTX: %+v", image)
	}
}

// FuzzImages looks for panics.
func FuzzImages(f *testing.F) {
	for _, flags := range []uint64{0, flagLZ4, flagZstd} {
		f.Add(pack(f, imageHeader{Kind: PTX, Flags: flags, CompressedBytes: 8, ExpandedBytes: 64}, imageHeader{Kind: Cubin, NameLength: 4}))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		images, _ := Images(data)
		for _, image := range images {
			if image.header.ExpandedBytes < 1<<20 {
				code, _ := image.Code()
				_, _ = KernelResources(code)
			}
		}
	})
}
