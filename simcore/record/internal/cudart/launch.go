package cudart

import (
	"cmp"
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/record/internal/host"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// The largest extents of a block and a grid.
var (
	maxBlock = [3]int{1024, 1024, 64}
	maxGrid  = [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16}
)

// chevrons is what stands between <<< and >>>.
type chevrons struct {
	Grid, Block         [3]uint32
	SharedBytes, Stream uint64
}

// configuration adds what a launch's attributes say.
type configuration struct {
	chevrons
	cluster     [3]int
	cooperative bool
}

func (config *configuration) launchOf(k *kernel) *recording.Launch {
	l := &recording.Launch{
		Kernel: &k.Kernel, SharedBytes: toSize(config.SharedBytes), Cluster: cmp.Or(config.cluster, k.requiredCluster), Cooperative: config.cooperative,
	}
	for axis := range l.Grid {
		l.Grid[axis], l.Block[axis] = int(config.Grid[axis]), int(config.Block[axis])
	}
	return l
}

// launcher serves cudaLaunchKernel or cudaLaunchCooperativeKernel.
func launcher(cooperative bool) function {
	return func(r *Runtime, c *call) status {
		dim3 := func(i int) [3]uint32 {
			return [3]uint32{uint32(c.Args[i]), uint32(c.Args[i] >> 32), uint32(c.Args[i+1])}
		}
		return r.launch(c, c.Args[0], c.Args[5], configuration{chevrons: chevrons{dim3(1), dim3(3), c.Args[6], c.Args[7]}, cooperative: cooperative})
	}
}

func (r *Runtime) launchKernelEx(c *call) status {
	config, result := r.readConfiguration(c, c.Args[0])
	if result != success {
		return result
	}
	return r.launch(c, c.Args[1], c.Args[2], config)
}

// readConfiguration reads a cudaLaunchConfig_t.
func (r *Runtime) readConfiguration(c *call, address uint64) (configuration, status) {
	const cooperative, clusterDimension, programmaticEvent, completionEvent = 2, 4, 7, 12
	var given struct {
		Launch     chevrons
		Attributes uint64
		Count      uint32
	}
	r.load(address, &given)
	config := configuration{chevrons: given.Launch}
	for i := 0; i < int(given.Count) && r.process.Err() == nil; i++ {
		var a struct { // cudaLaunchAttribute
			ID, _ int32
			Value [16]uint32
		}
		switch r.load(given.Attributes+uint64(i*72), &a); a.ID { // the other attributes are hints
		case clusterDimension:
			config.cluster = [3]int{int(a.Value[0]), int(a.Value[1]), int(a.Value[2])}
		case cooperative:
			config.cooperative = a.Value[0] != 0
		case programmaticEvent, completionEvent:
			return config, r.refuse(c, "events as launch attributes are not supported")
		}
	}
	return config, success
}

// launch runs a kernel. args is the address of an array of pointers to its arguments.
func (r *Runtime) launch(c *call, function, args uint64, config configuration) status {
	k, result := r.kernel(function)
	if result != success {
		return result
	}
	s := r.stream(c, config.Stream)
	if s == nil {
		return invalidResourceHandle
	}
	l := config.launchOf(k)
	if result, why := r.admit(k, l); result != success {
		if !k.warned {
			r.Warn(fmt.Sprintf("a launch of %s fails with %s, as on %s: %s", k.Title, result.describe().name, r.Name, why))
		}
		k.warned = true
		return result
	}
	if err := r.prepare(k); err != nil {
		return r.abort(fmt.Errorf("kernel %s cannot be executed:\n%w", k.Title, err))
	}
	if r.fault != nil { // which the program learns of when it next synchronises
		return success
	}
	r.flushOutput()
	l.Args = r.readArguments(k, args)
	r.loadMirrors()
	if r.process.Err() != nil {
		return launchFailure
	}
	r.launches++
	l.Number, l.After = r.launches, r.enqueue(s)
	r.waitFor(s, l.Number)
	recorded, err := r.chooseLaunch(k)
	if err == nil {
		err = r.run(c.ctx, k, l, recorded)
	}
	if err != nil {
		return r.abort(err)
	}
	return success
}

// admit returns the error with which the device refuses a launch, and the reason.
func (r *Runtime) admit(k *kernel, l *recording.Launch) (status, string) {
	threads := product(l.Block[:]...)
	for axis := range l.Grid {
		if l.Grid[axis] < 1 || l.Grid[axis] > maxGrid[axis] || l.Block[axis] < 1 || l.Block[axis] > maxBlock[axis] || threads > min(r.Config.MaxBlockThreads, maxBlock[0]) {
			return invalidConfiguration, fmt.Sprintf("it has a grid of %v blocks of %v threads", l.Grid, l.Block)
		}
	}
	switch {
	case k.Admits(l.Block) != nil:
		return invalidValue, fmt.Sprintf("a block of %v threads breaks its launch bounds", l.Block)
	case l.SharedBytes > k.maxDynamic:
		return invalidValue, fmt.Sprintf("it asks for %d bytes of dynamic shared memory, and may have %d", l.SharedBytes, k.maxDynamic)
	case k.Registers != 0 && r.blocksPerSM(k, threads, l.SharedBytes) == 0:
		return launchOutOfResources, fmt.Sprintf("%d threads of %d registers do not fit an SM", threads, k.Registers)
	}
	return r.admitTogether(k, l)
}

// prepare makes sure that a kernel can be executed, and that its variables have memory.
func (r *Runtime) prepare(k *kernel) error {
	if err := k.Runnable(); err != nil {
		return err
	}
	for _, v := range k.Variables {
		if err := r.define(k.module, v); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runtime) readArguments(k *kernel, address uint64) [][]byte {
	if len(k.Params) == 0 {
		return nil
	}
	pointers := make([]uint64, len(k.Params))
	r.load(address, pointers)
	args, pieces := make([][]byte, len(pointers)), make([]host.Piece, len(pointers))
	for i, p := range k.Params {
		args[i] = make([]byte, p.Size())
		pieces[i] = host.Piece{Address: pointers[i], Data: args[i]}
	}
	r.process.Read(pieces...)
	return args
}
