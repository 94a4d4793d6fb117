package workload_test

import (
	"math"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore/workload"
)

const head = 128

// buffers holds the elements of a workload's buffers, by name.
type buffers map[string][]float64

func buffersAfter(t *testing.T, name string) buffers {
	t.Helper()
	all := buffers{}
	for _, b := range mustPass(t, loadSmall(t, name)).Buffers {
		all[b.Name] = elements(t, b)
	}
	return all
}

// mustResemble allows for results and intermediate values in f16.
func mustResemble(t *testing.T, name string, got, want []float64) {
	t.Helper()
	typical := math.Sqrt(dot(want, want) / float64(len(want)))
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= 0.01*max(typical, math.Abs(want[i]))) {
			t.Fatalf("%s: element %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}

func TestLanguageModelKernelsAgainstPlainGo(t *testing.T) {
	for name, compute := range map[string]func(b buffers) []float64{
		"llm_gemm":         func(b buffers) []float64 { return project(b["in"], b["weights"], 160) },
		"llm_gemv":         func(b buffers) []float64 { return project(b["in"], dequantise(b["weights"], b["scales"]), 3200) },
		"llm_rmsnorm":      func(b buffers) []float64 { return normalise(b["in"], b["gains"]) },
		"llm_attention":    func(b buffers) []float64 { return attendCausally(b["qkv"], 4) },
		"llm_kv_attention": func(b buffers) []float64 { return attendToCache(b["queries"], b["keys"], b["values"], 96) },
		"llm_softmax": func(b buffers) []float64 {
			return slices.Concat(softmax(b["in"][:20000]), softmax(b["in"][20000:]))
		},
	} {
		b := buffersAfter(t, name)
		mustResemble(t, name, b["out"], compute(b))
	}
}

func TestLanguageModelLayerAgainstPlainGo(t *testing.T) {
	const heads, hidden, ffn, seq = 4, 4 * head, 128, 128
	b := buffersAfter(t, "llm_layer")
	layer := func(x []float64, first int, attend func(qkv []float64) []float64, qkv, out, up, down []float64) []float64 {
		mixed := attend(rotate(project(normalise(x, b["gains"]), qkv, hidden), first, heads))
		x = plus(x, project(mixed, out, hidden))
		var gated []float64
		for row := range slices.Chunk(project(normalise(x, b["gains"]), up, hidden), 2*ffn) {
			for i, gate := range row[:ffn] {
				gated = append(gated, row[ffn+i]*gate/(1+math.Exp(-gate)))
			}
		}
		return plus(x, project(gated, down, ffn))
	}
	// The layer works in place, so the input of a phase comes from a run without that phase.
	input := func(phase, name string) []float64 {
		settings := workload.Software{Variant: "small", Vars: workload.Vars("").With(phase, 0)}
		report, err := with(t, load(t, "llm_layer"), settings).Check(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		return elements(t, report.Buffers[slices.IndexFunc(report.Buffers, func(b workload.Buffer) bool { return b.Name == name })])
	}
	mustResemble(t, "x", b["x"], layer(input("prefill", "x"), 0,
		func(qkv []float64) []float64 { return attendCausally(qkv, heads) }, b["w_qkv"], b["w_out"], b["w_up"], b["w_down"]))

	scales := b["scales"]
	weights := func(name string) []float64 {
		w := dequantise(b[name], scales)
		scales = scales[len(w)/128:]
		return w
	}
	mustResemble(t, "token", b["token"], layer(input("decode", "token"), seq,
		func(qkv []float64) []float64 { return attendToCache(qkv[:hidden], b["keys"], b["values"], seq) },
		weights("q_qkv"), weights("q_out"), weights("q_up"), weights("q_down")))
}

func project(in, weights []float64, k int) (out []float64) {
	for row := range slices.Chunk(in, k) {
		for column := range slices.Chunk(weights, k) {
			out = append(out, dot(row, column))
		}
	}
	return out
}

func plus(a, b []float64) []float64 {
	for i := range b {
		b[i] += a[i]
	}
	return b
}

func dequantise(words, scales []float64) (weights []float64) {
	for _, word := range words {
		for i := range 8 {
			weights = append(weights, (float64(uint32(word)>>(i/2*4+i%2*16)&15)-8)*scales[len(weights)/128])
		}
	}
	return weights
}

func normalise(in, gains []float64) (out []float64) {
	for row := range slices.Chunk(in, len(gains)) {
		root := math.Sqrt(dot(row, row)/float64(len(row)) + 1e-5)
		for i, x := range row {
			out = append(out, x/root*gains[i])
		}
	}
	return out
}

func rotate(qkv []float64, first, heads int) []float64 {
	pitch := heads * head * 3 / 2
	for at := 0; at < len(qkv); at += 2 {
		if at%pitch < heads*head*5/4 {
			sin, cos := math.Sincos(float64(first+at/pitch) * math.Pow(10000, -float64(at%head)/head))
			qkv[at], qkv[at+1] = qkv[at]*cos-qkv[at+1]*sin, qkv[at]*sin+qkv[at+1]*cos
		}
	}
	return qkv
}

func softmax(scores []float64) (weights []float64) {
	top, total := slices.Max(scores), 0.0
	for _, s := range scores {
		total += math.Exp(s - top)
	}
	for _, s := range scores {
		weights = append(weights, math.Exp(s-top)/total)
	}
	return weights
}

// attend mixes the values of so many positions, which lie pitch numbers apart.
func attend(query, keys, values []float64, positions, pitch int) []float64 {
	scores, mix := make([]float64, positions), make([]float64, head)
	for p := range scores {
		scores[p] = dot(query[:head], keys[p*pitch:]) / math.Sqrt(head)
	}
	for p, weight := range softmax(scores) {
		for i := range mix {
			mix[i] += weight * values[p*pitch+i]
		}
	}
	return mix
}

func attendCausally(qkv []float64, heads int) (out []float64) {
	pitch := heads * head * 3 / 2
	for token := range len(qkv) / pitch {
		for h := range heads {
			keys := qkv[(heads+h/4)*head:]
			out = append(out, attend(qkv[token*pitch+h*head:], keys, keys[heads/4*head:], token+1, pitch)...)
		}
	}
	return out
}

func attendToCache(queries, keys, values []float64, positions int) (out []float64) {
	for h := range len(queries) / head {
		cache := h / 4 * positions * head
		out = append(out, attend(queries[h*head:], keys[cache:], values[cache:], positions, head)...)
	}
	return out
}
