package sm

// A block's warps start with equal parts of its registers. One that lowers its count gives the
// rest to a pool, and one that raises it waits until the pool has enough.

func (m *SM) releaseRegisters(a *asyncWarp, now int64) {
	if spare := a.registers - int(a.inst.Work); spare > 0 {
		a.registers, a.member.spareRegisters = a.registers-spare, a.member.spareRegisters+spare
		m.post(event{cycle: now + 1, kind: recheck, to: a.member})
	}
}

// takeRegisters gives a warp the registers that it asks for, and reports whether it could.
func (a *asyncWarp) takeRegisters() bool {
	needed := int(a.inst.Work) - a.registers
	if needed > a.member.spareRegisters {
		return false
	}
	a.registers, a.member.spareRegisters = a.registers+needed, a.member.spareRegisters-needed
	return true
}
