package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A surrogate predicts one quantity of a design, with its uncertainty. It is a
// Gaussian process with a Matérn 3/2 kernel over a learnt [embedding]. Its noise
// term stands for the scatter of cycle counts between near-identical designs.
type surrogate struct {
	*embedding
	stretch       []float64 // by segment
	signal, noise float64   // variances, in units of scale²
	offset, scale float64

	x       [][]float64
	factor  mat.Cholesky
	weights mat.VecDense
}

const (
	fitPoints = 160 // the fit is cubic in them
	fitSteps  = 30
	fitRate   = 0.2
	minNoise  = 1e-6

	// Priors on logarithms: a mean, and variances.
	stretchMean     = -1.0
	dimVariance     = 2.0
	segmentVariance = 0.5
	noiseMean       = -6.0
	noiseVariance   = 4.0
)

// newSurrogate learns the values of the designs. The shape of the kernel comes
// from an even spread of them.
func newSurrogate(e *embedding, designs []int64, values []float64) *surrogate {
	s := &surrogate{embedding: e}
	s.offset, s.scale = stat.PopMeanStdDev(values, nil)
	if math.IsNaN(s.scale) || s.scale < 1e-9 { // the values are all the same
		s.scale = 1e-9
	}
	var extents, fitExtents [][]float64
	var y, fitY []float64
	for i, design := range designs {
		extents, y = append(extents, e.extents(design)), append(y, (values[i]-s.offset)/s.scale)
		if len(fitY)*len(designs) <= i*fitPoints {
			fitExtents, fitY = append(fitExtents, extents[i]), append(fitY, y[i])
		}
	}
	s.fit(fitExtents, fitY)
	s.condition(extents, y)
	return s
}

// kernel returns the covariance of two places and its derivative by their
// squared distance.
func (s *surrogate) kernel(a, b []float64) (k, slope float64) {
	squared := 0.0
	for d, x := range a {
		squared += (x - b[d]) * (x - b[d])
	}
	r := math.Sqrt(3 * squared)
	decay := s.signal * math.Exp(-r)
	return (1 + r) * decay, -1.5 * decay
}

// covariance returns the prior covariance of places, without noise.
func (s *surrogate) covariance(x [][]float64) *mat.SymDense {
	c := mat.NewSymDense(len(x), nil)
	for i := range x {
		for j := i; j < len(x); j++ {
			k, _ := s.kernel(x[i], x[j])
			c.SetSym(i, j, k)
		}
	}
	return c
}

// factorize adds noise to c and factors it, with more if rounding demands it.
func (s *surrogate) factorize(into *mat.Cholesky, c *mat.SymDense) {
	for extra := s.noise; ; extra *= 10 {
		for i := range c.SymmetricDim() {
			c.SetSym(i, i, c.At(i, i)+extra)
		}
		if into.Factorize(c) {
			return
		}
	}
}

func (s *surrogate) condition(extents [][]float64, y []float64) {
	s.x = make([][]float64, len(y))
	for i := range y {
		s.x[i] = s.place(extents[i], s.stretch)
	}
	s.factor.Reset()
	s.weights.Reset()
	s.factorize(&s.factor, s.covariance(s.x))
	_ = s.factor.SolveVecTo(&s.weights, mat.NewVecDense(len(y), y)) // only warns of conditioning
}

// fit climbs the posterior of the kernel's parameters with Adam, from their
// prior means. They are logarithms: a stretch for each dimension, a correction
// for each segment, the signal and the noise.
func (s *surrogate) fit(extents [][]float64, y []float64) {
	n := s.dims + len(s.segments) + 2
	theta, mean, square := make([]float64, n), make([]float64, n), make([]float64, n)
	s.stretch = make([]float64, len(s.segments))
	for step := 1; ; step++ {
		for k, seg := range s.segments {
			s.stretch[k] = math.Exp(stretchMean + theta[seg.dim] + theta[s.dims+k])
		}
		s.signal, s.noise = math.Exp(1+theta[n-2]), minNoise+math.Exp(noiseMean+theta[n-1])
		if step > fitSteps {
			return
		}
		s.condition(extents, y)
		for i, g := range s.gradient(extents) {
			switch {
			case i < s.dims || i == n-2:
				g -= theta[i] / dimVariance
			case i == n-1:
				g -= theta[i] / noiseVariance
			default:
				g -= theta[i] / segmentVariance
			}
			mean[i] += (g - mean[i]) / min(float64(step), 3)
			square[i] += (g*g - square[i]) / min(float64(step), 8)
			theta[i] += fitRate * mean[i] / (math.Sqrt(square[i]) + 1e-9)
		}
	}
}

// gradient returns that of the log likelihood, by the parameters of [surrogate.fit].
func (s *surrogate) gradient(extents [][]float64) []float64 {
	var inverse mat.SymDense
	_ = s.factor.InverseTo(&inverse) // only warns of conditioning
	n := s.dims + len(s.segments) + 2
	gradient, pull := make([]float64, n), mat.NewDense(len(s.x), max(s.dims, 1), nil)
	for i, a := range s.x {
		self := (s.weights.AtVec(i)*s.weights.AtVec(i) - inverse.At(i, i)) / 2
		gradient[n-2] += self * s.signal
		gradient[n-1] += self * (s.noise - minNoise)
		for j, b := range s.x[:i] {
			w := s.weights.AtVec(i)*s.weights.AtVec(j) - inverse.At(j, i)
			k, slope := s.kernel(a, b)
			gradient[n-2] += w * k
			onA, onB := pull.RawRowView(i), pull.RawRowView(j)
			for d := range a {
				force := 2 * w * slope * (a[d] - b[d])
				onA[d] += force
				onB[d] -= force
			}
		}
	}
	for i := range s.x {
		for k, seg := range s.segments {
			g := pull.At(i, seg.dim) * extents[i][k] * s.stretch[k]
			gradient[seg.dim] += g
			gradient[s.dims+k] += g
		}
	}
	return gradient
}

// posterior returns the designs' places, their means, and rows whose products
// are the covariance that the observations explain.
func (s *surrogate) posterior(designs []int64) (x [][]float64, means []float64, explained *mat.Dense) {
	explained = mat.NewDense(len(designs), len(s.x), nil)
	for i, design := range designs {
		x = append(x, s.place(s.extents(design), s.stretch))
		row := explained.RawRowView(i)
		for j, seen := range s.x {
			row[j], _ = s.kernel(x[i], seen)
		}
		means = append(means, s.offset+s.scale*floats.Dot(row, s.weights.RawVector().Data))
	}
	blas64.Trsm(blas.Right, blas.NoTrans, 1, s.factor.RawU().(*mat.TriDense).RawTriangular(), explained.RawMatrix())
	return x, means, explained
}

// predict returns each design's mean and standard deviation.
func (s *surrogate) predict(designs []int64) (means, deviations []float64) {
	_, means, explained := s.posterior(designs)
	for i := range designs {
		row := explained.RawRowView(i)
		deviations = append(deviations, s.scale*math.Sqrt(max(s.signal-floats.Dot(row, row), 0)+s.noise))
	}
	return means, deviations
}

// draw returns joint samples of the designs' values: one in each row,
// in which similar designs err alike.
func (s *surrogate) draw(rng *rand.Rand, designs []int64, n int) *mat.Dense {
	x, means, explained := s.posterior(designs)
	c := s.covariance(x)
	c.SymRankK(c, -1, explained)
	var factor mat.Cholesky
	s.factorize(&factor, c)
	draws := mat.NewDense(n, len(designs), nil)
	for i := range draws.RawMatrix().Data {
		draws.RawMatrix().Data[i] = rng.NormFloat64()
	}
	blas64.Trmm(blas.Right, blas.NoTrans, s.scale, factor.RawU().(*mat.TriDense).RawTriangular(), draws.RawMatrix())
	for w := range n {
		floats.Add(draws.RawRowView(w), means)
	}
	return draws
}
