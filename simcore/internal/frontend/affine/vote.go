package affine

// poll executes elect, which chooses the lowest of its members, or vote.
func (w *warp) poll(in *instruction, active uint64) {
	members, rows := w.fixed(in.members, active), w.scratchRows(2)
	var ayes uint64
	for _, s := range in.sources {
		ayes = truths(w.fixed(s.slot, active)) ^ -bit(s.negated)
	}
	for lane := range each(active) {
		group := active
		if in.Has("sync") {
			group &= members[lane]
		}
		switch ayes := ayes & group; {
		case in.Op == "elect":
			rows[0][lane], rows[1][lane] = uint64(lowest(group)), bit(lane == lowest(group))
		case in.Has("ballot"):
			rows[0][lane] = ayes
		default:
			rows[0][lane] = bit(ayes != 0 && in.Has("any") || ayes == group || ayes == 0 && in.Has("uni"))
		}
	}
	for i, s := range in.results {
		w.write(s, active, rows[i], nil)
	}
}
