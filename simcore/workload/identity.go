package workload

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

// An Identity holds the hash of each variant of a workload, with the unchanged manifest under "".
// It gives the hash under any software settings without the workload's files.
type Identity map[string]string

// compiledEntry is no variant. It tells apart the bundles of one manifest that were compiled for different settings.
const compiledEntry = "(compiled)"

// Identity returns the identity that the workload has under all software settings.
func (w *Workload) Identity() Identity {
	id := make(Identity, len(w.variants))
	for name, m := range w.variants {
		id[name] = w.variantHash(m)
	}
	if compiled := w.files.tritonDigest() + w.assembler.heldDigest(); compiled != "" {
		id[compiledEntry] = compiled
	}
	return id
}

// Hash identifies what the workload does: its variant's keys, the content of the files that they
// name, the version of its assembler, and the other software settings. Its name and where its files lie are no part of it.
// Traces and timings are stored under this hash.
func (w *Workload) Hash() string { return hashWith(w.variantHash(w.manifest), w.software) }

// variantHash adds to a manifest's hash the toolkit that decides its machine code.
func (s *source) variantHash(m *manifest) string {
	if toolkit := s.assembler.identity(); toolkit != "" && m.mayAssemble() {
		return digest([]byte(m.hash + " " + toolkit))
	}
	return m.hash
}

// Hash returns what [Workload.Hash] would under the given settings, or "" for an unknown variant.
func (id Identity) Hash(s Software) string {
	variant, err := findVariant(id, s.Variant)
	if err != nil {
		return ""
	}
	return hashWith(id[variant], s)
}

// BundleHash identifies all variants together, as a bundle holds them.
func (id Identity) BundleHash() string {
	return digest(fmt.Appendf(nil, "%q", map[string]string(id))) // fmt sorts the keys
}

func hashWith(manifestHash string, s Software) string {
	if s.Vars != "" {
		manifestHash = digest(fmt.Appendf(nil, "%s %q", manifestHash, s.Vars))
	}
	if s.BlockSize == 0 && s.Registers == 0 {
		return manifestHash
	}
	return digest(fmt.Appendf(nil, "%s %d %d", manifestHash, s.BlockSize, s.Registers))
}

var (
	// ignoredKeys change nothing that is executed, or only through the PTX that they compile to.
	ignoredKeys = []string{"name", "description", "variants", "cuda", "includes"}
	// pathKeys name a file, whose content counts and whose path does not.
	pathKeys = []string{"ptx", "cubin", "file", "trace", "triton"}
	// orderedKeys hold mappings whose order matters, as that of buffers gives their addresses.
	orderedKeys = []string{"buffers", "textures", "constants", "opcodes"}
	// sourceNames matches where compiled PTX names its source files.
	sourceNames = regexp.MustCompile(`(?ms)^\s*\.file\s.*?$|^\s*\.section\s+\.debug_\w+\s*\{.*?\}`)
)

// hashManifest returns the hash of a manifest or variant that has just read the files f.used.
func hashManifest(root input.Node, f *files) string {
	root.Entries = slices.DeleteFunc(slices.Clone(root.Entries), func(e input.Entry) bool {
		return slices.Contains(ignoredKeys, e.Key)
	})
	hash := sha256.New()
	writeCanonical(hash, "", root, f)
	fmt.Fprint(hash, f.used)
	return hex.EncodeToString(hash.Sum(nil))
}

// compiledDigest identifies PTX that was compiled from CUDA, whatever its source files are called.
func compiledDigest(ptx []byte) string { return digest(sourceNames.ReplaceAll(ptx, nil)) }

// writeCanonical writes what a value means, without its layout, comments and paths.
func writeCanonical(w io.Writer, key string, n input.Node, f *files) {
	if isPath := slices.Contains(pathKeys, key) && f.isKnown(n.Text); !isPath {
		fmt.Fprintf(w, "%q", n.Text)
	}
	fmt.Fprintf(w, "%d,%d,%d;", n.Kind, len(n.Items), len(n.Entries))
	for _, item := range n.Items {
		writeCanonical(w, "", item, f)
	}
	entries := slices.Clone(n.Entries)
	if !slices.Contains(orderedKeys, key) {
		slices.SortFunc(entries, func(a, b input.Entry) int { return cmp.Compare(a.Key, b.Key) })
	}
	for _, e := range entries {
		fmt.Fprintf(w, "%q", e.Key)
		writeCanonical(w, e.Key, e.Value, f)
	}
}

// isKnown reports whether a file was read under this path.
func (f *files) isKnown(path string) bool {
	return f.byKey[path] != nil || f.byKey[filepath.Clean(path)] != nil
}
