package analysis

import "slices"

const (
	coefficientChange = 0.3
	survivalTrials    = 32
)

// survival rescores the designs near the front under coefficients that are each
// moved up or down at random, and counts how often those on it stay there. The
// designs keep their SM counts, even at a fixed area: nothing is simulated.
func (s *study) survival() (mean float64, byDesign map[int64]float64) {
	byDesign = map[int64]float64{}
	front := s.near[:min(len(s.near), len(s.front))]
	scores := slices.Clone(s.near)
	for trial := range uint64(survivalTrials) {
		model := s.Cost.Perturbed(trial+1, coefficientChange)
		for i, e := range s.entrants {
			scores[i] = e.score(s.Plan, model, s.baseline)
		}
		for i, stays := range Front(scores)[:len(front)] {
			share := 0.0
			if stays {
				share = 1.0 / survivalTrials
			}
			byDesign[front[i].Design] += share
			mean += share
		}
	}
	return mean / float64(len(front)), byDesign
}
