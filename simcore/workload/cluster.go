package workload

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

var clusterNames = []string{"cluster.x", "cluster.y", "cluster.z"}

// shapeClusters gives a launch and its geometry the clusters that its step or its kernel asks for.
func (r *run) shapeClusters(s *step, l *ptx.Launch, g *trace.Geometry) (err error) {
	at := s.Grid[0].Pos
	if s.Cluster != nil {
		if len(s.Cluster) < 1 || len(s.Cluster) > len(clusterNames) {
			return s.at.Errorf("a cluster has one to three dimensions, not %d", len(s.Cluster))
		}
		at, l.Cluster = s.Cluster[0].Pos, [3]int{1, 1, 1}
	}
	for i, n := range s.Cluster {
		if l.Cluster[i], err = n.count(r.scope, clusterNames[i], 1, trace.MaxClusterBlocks); err != nil {
			return err
		}
	}
	if err := l.CheckCluster(); err != nil {
		return at.Errorf("%w", err)
	}
	if shape := l.ClusterShape(); volume(shape) > 1 {
		g.Cluster = shape
	}
	return nil
}
