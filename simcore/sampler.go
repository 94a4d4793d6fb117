package simcore

type sampler struct{}

func (s *sampler) block(n int) int { return n }
