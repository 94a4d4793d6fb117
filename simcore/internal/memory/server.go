package memory

// server is something that serves requests in turn: a slice of L2, a queue of a
// DRAM channel, or a line that atomics work on. Its times are in ticks.
type server struct {
	free, busy int64
}

// reserve holds the server for a request, and returns when that starts.
func (s *server) reserve(arrives, ticks int64) (start int64) {
	start = max(s.free, arrives)
	s.free, s.busy = start+ticks, s.busy+ticks
	return start
}

// turn relates the time of an SM's requests to that of the servers that all SMs share.
//
// SMs are advanced one at a time, each for a short turn, and always the one that is
// furthest behind. A server must see requests in the order of time, or one from late
// in a turn would hold up the next SM's early ones. So all requests of a turn join
// the servers' queues at its start, and each is then delayed by the wait that it found.
type turn struct {
	start, length int64
}

// alone is the turn of an SM that no other runs beside. Its requests join when they are sent.
var alone = turn{start: never}

// join returns when a request joins the queues, and what to add to their times to
// give the SM's. A request that a stalled L1 sends after its turn has done some of
// its waiting by then.
func (t turn) join(sent int64) (at, lag int64) {
	at = min(sent, t.start)
	return at, min(sent-at, t.length)
}
