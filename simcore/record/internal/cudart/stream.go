package cudart

// The handles of the default streams, and the first of those that the program creates.
const (
	legacyStream    = 1
	perThreadStream = 2
	firstHandle     = 0x100
)

// timeline tracks the order between launches that streams, events and the host impose.
//
// Launches are numbered as the program makes them. Whatever can wait keeps one number: the highest
// among the launches that it comes after. A launch may overlap the latest ones if its number to
// wait for is below all of theirs, which is all that a workload can express.
type timeline struct {
	launches   int
	hostAfter  int // the host has waited for this launch
	legacy     stream
	anyAfter   int // the highest of the streams that the legacy stream waits for
	streams    map[uint64]*stream
	ofThreads  map[uint64]*stream
	events     map[uint64]*event
	lastHandle uint64

	// seconds is the device's clock, for events. It assumes peak rates, and is no simulation.
	seconds float64
}

type stream struct {
	handle          uint64
	flags, priority int32
	after           int
}

type event struct {
	after             int
	seconds           float64
	recorded, isTimed bool
}

func newTimeline() timeline {
	return timeline{
		legacy: stream{handle: legacyStream}, lastHandle: firstHandle,
		streams: map[uint64]*stream{}, ofThreads: map[uint64]*stream{}, events: map[uint64]*event{},
	}
}

// stream returns the stream that a handle means in a call, or nil.
func (t *timeline) stream(c *call, handle uint64) *stream {
	switch {
	case handle == perThreadStream || handle == 0 && c.PerThread:
		if t.ofThreads[c.Thread] == nil {
			t.lastHandle++
			t.ofThreads[c.Thread] = &stream{handle: t.lastHandle}
		}
		return t.ofThreads[c.Thread]
	case handle <= legacyStream:
		return &t.legacy
	}
	return t.streams[handle]
}

// onStream serves a function whose first argument is a stream.
func onStream(serve func(*Runtime, *call, *stream) status) function {
	return func(r *Runtime, c *call) status {
		if s := r.stream(c, c.Args[0]); s != nil {
			return serve(r, c, s)
		}
		return invalidResourceHandle
	}
}

func (s *stream) isBlocking() bool {
	const nonBlocking = 1
	return s.flags&nonBlocking == 0
}

// enqueue puts new work on a stream, and returns the launch that it comes after.
func (t *timeline) enqueue(s *stream) int {
	t.waitFor(s, t.hostAfter)
	if s == &t.legacy {
		t.waitFor(s, t.anyAfter)
	} else if s.isBlocking() {
		t.waitFor(s, t.legacy.after)
	}
	return s.after
}

// waitFor makes a stream's later work come after a launch.
func (t *timeline) waitFor(s *stream, launch int) {
	if s.after = max(s.after, launch); s.isBlocking() {
		t.anyAfter = max(t.anyAfter, s.after)
	}
}

// synchronize makes the host wait for a launch. It then sees what kernels have printed, and their fault.
func (r *Runtime) synchronize(launch int) status {
	r.hostAfter = max(r.hostAfter, launch)
	r.flushOutput()
	r.faultIsDue = r.fault != nil
	return r.sticky
}

func (r *Runtime) flushOutput() {
	if len(r.output) > 0 {
		r.process.Print(r.output)
		r.output = r.output[:0]
	}
}

func (r *Runtime) deviceSynchronize(*call) status { return r.synchronize(r.launches) }

// beforeCallback orders a host function, which the stand-in then calls.
func (r *Runtime) beforeCallback(_ *call, s *stream) status {
	r.enqueue(s)
	r.flushOutput()
	return r.sticky
}

func (r *Runtime) createStream(result uint64, flags, priority int) status {
	r.lastHandle++
	r.streams[r.lastHandle] = &stream{handle: r.lastHandle, flags: int32(flags), priority: int32(min(max(priority, highestPriority), 0))}
	return r.store(result, r.lastHandle)
}

// highestPriority is that of recent GPUs. Priorities do not change the order of execution here.
const highestPriority = -5

func (r *Runtime) getStreamPriorityRange(c *call) status {
	r.store(c.Args[0], int32(0)) // either pointer may be null
	r.store(c.Args[1], int32(highestPriority))
	return success
}

func (r *Runtime) destroyStream(c *call) status { return destroy(r.streams, c.Args[0]) }

func (r *Runtime) destroyEvent(c *call) status { return destroy(r.events, c.Args[0]) }

func destroy[T any](objects map[uint64]*T, handle uint64) status {
	if objects[handle] == nil {
		return invalidResourceHandle
	}
	delete(objects, handle)
	return success
}

func (r *Runtime) createEvent(result uint64, flags int) status {
	const disableTiming = 2
	r.lastHandle++
	r.events[r.lastHandle] = &event{isTimed: flags&disableTiming == 0}
	return r.store(result, r.lastHandle)
}

func (r *Runtime) recordEvent(c *call) status {
	e, s := r.events[c.Args[0]], r.stream(c, c.Args[1])
	if e == nil || s == nil {
		return invalidResourceHandle
	}
	r.seconds += 1e-6 // so that no program divides by a time of zero
	e.after, e.seconds, e.recorded = r.enqueue(s), r.seconds, true
	return success
}

func (r *Runtime) streamWaitEvent(c *call, s *stream) status {
	e := r.events[c.Args[1]]
	if e == nil {
		return invalidResourceHandle
	}
	r.waitFor(s, max(r.enqueue(s), e.after))
	return success
}

func (r *Runtime) eventSynchronize(c *call) status {
	if e := r.events[c.Args[0]]; e != nil {
		return r.synchronize(e.after)
	}
	return invalidResourceHandle
}

func (r *Runtime) eventElapsedTime(c *call) status {
	start, end := r.events[c.Args[1]], r.events[c.Args[2]]
	for _, e := range []*event{start, end} {
		if e == nil || !e.recorded || !e.isTimed {
			return invalidResourceHandle
		}
	}
	return r.store(c.Args[0], float32(1000*(end.seconds-start.seconds)))
}
