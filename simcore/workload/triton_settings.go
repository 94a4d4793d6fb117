package workload

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// mostTritonSettings bounds what one campaign compiles. Each takes a second or several.
const mostTritonSettings = 1024

// tritonManifest is what a translated manifest keeps of the one that was written. Triton's code
// depends on vars and constants, so the manifest is translated again for each setting of them.
type tritonManifest struct {
	written   input.Node
	constants []string // that can be set
	changed   []string // "name=value" of those that are not as written
	sources   []string // for each call, Triton's version and its hash of all the Python that the kernel calls
	refusal   error    // why this setting cannot run

	bySetting sync.Map // by Vars, the function that returns the translation
}

// translation is a manifest with the files that it needs.
type translation struct {
	manifest *manifest
	files    *files
}

// decodeTriton is decodeManifest for a manifest with Triton kernels.
func decodeTriton(root input.Node, f *files) (*manifest, error) {
	f.used = nil
	p, err := readTriton(root, nil, f)
	if err != nil {
		return nil, err
	}
	if err := compileTriton(f, p.calls); err != nil {
		return nil, err
	}
	return p.decode(root)
}

// decode returns the manifest of a program that is compiled.
func (p *tritonProgram) decode(root input.Node) (*manifest, error) {
	f, compiled := p.files, p.files.used
	translated, err := p.translate()
	if err != nil {
		return nil, err
	}
	m, err := decodeManifest(translated, f)
	if err != nil {
		return nil, err
	}
	f.used = slices.Concat(compiled, f.used)
	m.hash, m.triton = hashManifest(root, f), &tritonManifest{written: root, changed: p.changed}
	for _, b := range m.Buffers {
		b.value.isScratch = slices.Contains(p.scratch, b.name)
	}
	for _, e := range p.constants {
		m.triton.constants = append(m.triton.constants, e.Key)
	}
	for _, c := range p.calls {
		m.triton.sources = append(m.triton.sources, c.kernel.Version+c.kernel.Source)
	}
	if isGiven(root.Get("triton")) && slices.ContainsFunc(p.calls, (*tritonCall).isPython) {
		m.triton.constants = append(m.triton.constants, tritonOptions...)
		m.triton.constants = slices.DeleteFunc(m.triton.constants, func(name string) bool { return slices.Contains(p.vars, name) })
	}
	return m, nil
}

// Constants returns the names of the constants and options of the workload's Triton kernels,
// sorted. They are set through [Software.Vars], but unlike a var must not change the outputs.
func (w *Workload) Constants() []string {
	var names []string
	for _, m := range w.variants {
		if m.triton != nil {
			names = append(names, m.triton.constants...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Prepared returns the workload with its Triton kernels compiled for each of the settings, so that
// its bundle serves them all. A workload with no such kernels is returned as it is.
func (w *Workload) Prepared(settings iter.Seq[Software]) (*Workload, error) {
	if w.files.tritonDigest() == "" {
		return w, nil
	}
	prepared := w.withFiles(w.files.fork())
	var calls []*tritonCall
	seen := map[Software]bool{}
	for s := range settings {
		variant, err := findVariant(w.variants, s.Variant)
		if err != nil || w.variants[variant].triton == nil {
			continue // With says what is wrong
		}
		m := w.variants[variant]
		// The outputs of a setting are compared with those of the variant and of the manifest as written.
		for _, s := range []Software{{Variant: variant, Vars: s.Vars}, {Variant: variant, Vars: m.workVars(s.Vars)}, {Vars: m.workVars(s.Vars)}} {
			m := w.variants[s.Variant]
			if s.Vars = m.knownVars(s.Vars); seen[s] || m.triton == nil {
				continue
			}
			if seen[s] = true; len(seen) > mostTritonSettings {
				return nil, input.Errorf("workload %s: Triton would compile more than %d settings, which is the limit; sweep fewer constants or vars, or narrow them with where", w.name, mostTritonSettings)
			}
			if p, err := readTriton(m.triton.written, s.Vars.values(), prepared.files); err == nil { // else the setting cannot run
				calls = append(calls, p.calls...)
			}
		}
	}
	return prepared, compileTriton(prepared.files, calls)
}

// withFiles returns the same workload over more files.
func (w *Workload) withFiles(f *files) *Workload {
	s := *w.source
	s.files = f
	return &Workload{source: &s, manifest: w.manifest, software: w.software}
}

// fork returns files to which more can be added while others read these.
func (f *files) fork() *files {
	forked := *f
	forked.byKey, forked.used = maps.Clone(f.byKey), nil
	return &forked
}

// withTriton returns a variant with Triton kernels under settings. It compiles the first time.
func (w *Workload) withTriton(own *manifest, s Software) (*Workload, error) {
	vars := own.knownVars(s.Vars)
	if vars == "" {
		return &Workload{source: w.source, manifest: own, software: s}, nil
	}
	translate, _ := own.triton.bySetting.LoadOrStore(vars, sync.OnceValues(func() (translation, error) { return own.translateFor(vars, w.files) }))
	t, err := translate.(func() (translation, error))()
	if err != nil {
		return nil, fmt.Errorf("workload %s: %w", w.name, err)
	}
	changed := w.withFiles(t.files)
	changed.manifest, changed.software = t.manifest, s
	return changed, nil
}

func (m *manifest) translateFor(vars Vars, f *files) (translation, error) {
	f = f.fork()
	var translated *manifest
	p, err := readTriton(m.triton.written, vars.values(), f)
	if err == nil {
		if err := compileTriton(f, p.calls); err != nil {
			return translation{}, err
		}
		translated, err = p.decode(m.triton.written)
	}
	switch {
	case input.IsBad(err): // running it gives the error, or an infeasible result
		translated = new(*m)
		translated.triton = &tritonManifest{refusal: err, changed: strings.Fields(string(vars.filter(m.isConstant)))}
	case err != nil:
		return translation{}, err
	case !slices.Equal(translated.triton.sources, m.triton.sources):
		return translation{}, errors.New("its Python modules or Triton changed after it was loaded; run the command again")
	}
	translated.hash, translated.triton.constants = m.hash, m.triton.constants
	return translation{translated.withVars(m.workVars(vars)), f}, nil
}

// knownVars leaves out the settings that are meant for other workloads.
func (m *manifest) knownVars(vars Vars) Vars {
	return vars.filter(func(name string) bool { return m.isConstant(name) || slices.Contains(m.Vars.names(), name) })
}

// workVars leaves out the settings of constants.
func (m *manifest) workVars(vars Vars) Vars {
	return vars.filter(func(name string) bool { return !m.isConstant(name) })
}

func (m *manifest) isConstant(name string) bool {
	return m.triton != nil && slices.Contains(m.triton.constants, name)
}

func (v Vars) filter(keep func(name string) bool) (kept Vars) {
	for name, x := range v.values() {
		if keep(name) {
			kept = kept.With(name, x)
		}
	}
	return kept
}

// toleranceToWritten returns how far a buffer may be from that of the manifest as written. Other
// tile sizes round their intermediate results elsewhere, and those are often 16 bits wide.
func (m *manifest) toleranceToWritten(b *buffer) float64 {
	tolerance := b.Expect.toleranceFor(b.Type)
	if m.triton == nil || m.triton.changed == nil || !b.Type.IsFloat() {
		return tolerance
	}
	const least = 0.01
	twoSteps := map[array.Type]float64{array.BF16: 0x1p-6, array.E4M3: 0x1p-2, array.E5M2: 0x1p-1}
	return max(tolerance, least, twoSteps[b.Type])
}
