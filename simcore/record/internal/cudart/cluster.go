package cudart

import (
	"cmp"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

const (
	// hopper is the first compute capability with clusters and tensor maps.
	hopper = 90
	// portableClusterBlocks is the largest cluster of a kernel that has not asked for more.
	portableClusterBlocks = 8
)

// clusterSettings is what cudaFuncSetAttribute has said of a kernel's clusters.
type clusterSettings struct {
	requiredCluster [3]int
	allowsLarge     bool
}

// set takes a cudaFuncAttribute, and reports whether it is one of clusters with a sound value.
func (s *clusterSettings) set(attribute, value int) bool {
	const mustBeSet, requiredWidth, requiredDepth, nonPortableSizeAllowed, schedulingPolicy = 10, 11, 13, 14, 15
	switch {
	case value < 0 || attribute < mustBeSet || attribute > schedulingPolicy:
		return false
	case attribute >= requiredWidth && attribute <= requiredDepth:
		s.requiredCluster[attribute-requiredWidth] = value
	case attribute == nonPortableSizeAllowed:
		s.allowsLarge = value != 0
	}
	return true
}

// maxClusterBlocks returns the size of the largest cluster that a kernel may have on the device.
func (r *Runtime) maxClusterBlocks(k *kernel) int {
	switch {
	case r.Capability < hopper:
		return 1
	case k.allowsLarge:
		return trace.MaxClusterBlocks
	}
	return portableClusterBlocks
}

// residentBlocks returns how many blocks of a launch the device holds at once.
func (r *Runtime) residentBlocks(k *kernel, l *recording.Launch) int {
	return r.Config.SMCount * r.blocksPerSM(k, product(l.Block[:]...), l.SharedBytes)
}

// admitTogether is the part of admit about blocks that have to run at the same time.
func (r *Runtime) admitTogether(k *kernel, l *recording.Launch) (status, string) {
	executed := l.ForExecutor()
	shape := executed.ClusterShape()
	switch err := executed.CheckCluster(); {
	case err != nil:
		return invalidClusterSize, err.Error()
	case product(shape[:]...) > r.maxClusterBlocks(k):
		return invalidClusterSize, fmt.Sprintf("it has clusters of %v blocks, and may have %d in one", shape, r.maxClusterBlocks(k))
	case l.Cooperative && product(l.Grid[:]...) > r.residentBlocks(k, l):
		return cooperativeLaunchTooLarge, fmt.Sprintf("its %d blocks must run at once, and %d fit", product(l.Grid[:]...), r.residentBlocks(k, l))
	}
	return success, ""
}

func (r *Runtime) maxActiveClusters(c *call, k *kernel) status {
	config, result := r.readConfiguration(c, c.Args[2])
	if result != success {
		return result
	}
	l := config.launchOf(k)
	executed := l.ForExecutor()
	shape := executed.ClusterShape()
	size := product(shape[:]...)
	if size < 1 || size > r.maxClusterBlocks(k) {
		return invalidClusterSize
	}
	return r.store(c.Args[0], int32(r.residentBlocks(k, l)/size))
}

func (r *Runtime) maxPotentialClusterSize(c *call, k *kernel) status {
	return r.store(c.Args[0], int32(cmp.Or(product(k.ClusterBlocks[:]...), r.maxClusterBlocks(k))))
}
