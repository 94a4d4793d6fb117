package trace

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// addWarp stores a warp's path and stream, and adds its instructions to the counts.
func (b *Builder) addWarp(k *Kernel, log *Log, counts *Counts) Warp {
	steps := b.machineSteps(k, log)
	counts.addSteps(k, steps)
	warp := Warp{Stream: uint32(len(b.trace.Stream))}
	key := b.key[:0]
	for _, s := range steps {
		if s.size > 0 {
			b.trace.Stream = append(b.trace.Stream, log.words[s.at:s.at+uint32(s.size)]...)
		}
		key = binary.LittleEndian.AppendUint32(key, s.pathWord())
	}
	// Most warps go the way of the one before, which spares hashing their path.
	if b.key = key; k.latestKey == nil || !bytes.Equal(key, k.latestKey) {
		k.latestKey, k.latestPath = append(k.latestKey[:0], key...), b.internPath(k, key, steps)
	}
	warp.Path = k.latestPath
	return warp
}

// machineSteps returns the machine instructions that a log stands for. Their operands are in
// log.words. The result is valid until the next call.
func (b *Builder) machineSteps(k *Kernel, log *Log) []step {
	log.unspill()
	if k.regions == nil {
		return log.steps
	}
	b.lowered = k.lower(b.lowered[:0], log.steps)
	return b.lowered
}

// addSteps counts machine instructions, but not what their operands tell.
func (c *Counts) addSteps(k *Kernel, steps []step) {
	c.Instructions += int64(len(steps))
	for _, s := range steps {
		inst, lanes := &k.machine[s.inst], int64(s.lanes)
		c.Lanes[inst.Class.group()] += lanes
		c.Operands += lanes * int64(len(inst.Reads)+len(inst.Writes))
		c.Flops += lanes * int64(inst.Flops)
		if inst.Class == Tensor && lanes > 0 {
			c.TensorWork += int64(inst.Work)
		}
	}
}

// pathWord is all that a path depends on of one step.
func (s step) pathWord() uint32 {
	if s.size > 0 {
		return s.inst<<4 | 8 | uint32(s.space)
	}
	return s.inst << 4
}

func (b *Builder) internPath(k *Kernel, key []byte, steps []step) uint32 {
	sum := sha256.Sum256(key)
	path, ok := k.paths[sum]
	if !ok {
		b.scoreboard.reset()
		path = b.extendPath(k, steps)
		k.paths[sum] = path
	}
	return path
}

// extendPath stores the path of some steps, which follow what the scoreboard has seen.
func (b *Builder) extendPath(k *Kernel, steps []step) uint32 {
	start, board := uint32(len(b.trace.Paths)), &b.scoreboard
	for _, s := range steps {
		inst := &k.machine[s.inst]
		op := Op{Class: inst.Class, Space: s.space, Inst: b.internInst(k, s.inst), CodeLine: b.codeLine(k, inst.PC)}
		if s.size == 0 && (op.Class.accessesMemory() || op.Class == Barrier) {
			op.Class = Nop // no lane took part
		}
		op.Jump = board.nextPC != 0 && (inst.PC <= board.nextPC-InstructionBytes || inst.PC > board.nextPC)
		op.Waits, op.Post = board.resolve(inst, op.Class)
		if op.Waits>>board.posted&1 != 0 {
			op.Chain = board.posted
		}
		board.nextPC, board.posted = inst.PC+InstructionBytes, op.Post

		index, ok := b.ops[op]
		if !ok {
			index = uint32(len(b.trace.Ops))
			b.ops[op] = index
			b.trace.Ops = append(b.trace.Ops, op)
		}
		b.trace.Paths = append(b.trace.Paths, index)
	}
	b.trace.Paths = append(b.trace.Paths, 0)
	return start
}
