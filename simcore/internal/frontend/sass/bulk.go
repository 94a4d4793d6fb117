package sass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// The instructions of the tensor memory accelerator take their operands from rows of uniform registers, which the
// listing writes as addresses. Each makes one request for the whole warp. Where lanes have requests of their own, the
// assembler adds a loop that elects one lane after another. Since each lane has its own uniform registers here,
// all are elected in the first trip, and each makes its request then.

var bulkOpcodes = opcodeTable{
	"UTMALDG": (*translator).loadBox, "UTMASTG": (*translator).storeBox, "UTMAREDG": (*translator).storeBox, "UTMAPF": (*translator).prefetchBox,
	"UBLKCP": (*translator).copyBytes, "UBLKRED": (*translator).copyBytes, "UBLKPF": (*translator).prefetchBytes,
	"UTMACMDFLUSH": (*translator).commitBulkCopies, "STAS": (*translator).sendToPeer, "REDAS": (*translator).sendToPeer,
	"ELECT": (*translator).elect, "UTMACCTL": (*translator).nothing, "FENCE": (*translator).nothing,
}

const completesBytes = ".mbarrier::complete_tx::bytes"

// isInLaneLoop reports whether the instruction is in one of the assembler's loops over the lanes. Those have no other branch.
func (t *translator) isInLaneLoop() bool {
	rest := t.Code[t.inst:]
	end := slices.IndexFunc(rest, func(in listing.Instruction) bool { return in.Opcode == "BRA" })
	return end >= 0 && rest[end].Has("ANY") && labelOf(&rest[end]) <= t.inst
}

func (t *translator) elect() {
	t.ignore("IGNOREKILL")
	flag, d, leader, elected := t.nextFlag(), t.nextRegister(), t.newValue(syntax.B32), t.truth(true)
	if t.left = nil; d != discarded || !t.isInLaneLoop() { // its last operand only rules out lanes that are elsewhere
		elected = t.newValue(syntax.Pred)
		t.exchange("elect", written(pair(leader, elected)))
	}
	t.put(isCandidate, t.guard)
	t.set(d, leader)
	t.set(flag, elected)
}

// request adds the op of a copy. It takes the last operand, if that tells L2 how to cache.
func (t *translator) request(name string, operands ...operand) {
	if t.nextIs(listing.Descriptor) {
		t.readWords(registerOf(listing.UniformRegister, t.next(listing.Descriptor).Number), 2)
	}
	var requests value
	if t.isInLaneLoop() {
		requests = t.candidates()
	} else {
		requests = t.newValue(syntax.Pred)
		t.also("elect", written(pair(t.newValue(syntax.B32), requests)))
	}
	t.doIf(requests, name, operands...)
}

// candidates returns which lanes a loop over the lanes serves: those that took part in its election.
func (t *translator) candidates() value {
	for i := t.inst - 1; i >= 0 && t.Code[i].Opcode != "BRA"; i-- {
		if t.Code[i].Opcode == "ELECT" {
			return t.get(isCandidate)
		}
	}
	return t.truth(true)
}

// uniformRow takes an operand such as [UR8], and returns the register that its row starts at.
func (t *translator) uniformRow() register {
	a := t.next(listing.Memory).Address
	t.require(a.Base == listing.RZ && a.Offset == 0)
	return registerOf(listing.UniformRegister, a.Uniform)
}

// box takes a row that has so many words before the coordinates, and then the row with the tensor map's address.
// It returns PTX's modifiers, those words as addresses, and the map with the coordinates.
func (t *translator) box(words int) (modifiers string, addresses []operand, box operand) {
	rank := takeAs(t, map[string]int{"1D": 1, "2D": 2, "3D": 3, "4D": 4, "5D": 5})
	row := t.readWords(t.uniformRow(), words+max(rank, 1))
	for _, v := range row[:words] {
		addresses = append(addresses, at(v, 0))
	}
	return fmt.Sprintf(".tensor.%dd", rank), addresses, atCoordinates(t.readLong(t.uniformRow()), row[words:]...)
}

func (t *translator) loadBox() {
	modifiers, addresses, box := t.box(2)
	name, operands := "cp.async.bulk"+modifiers+".shared::cluster.global"+completesBytes, []operand{addresses[0], box, addresses[1]}
	if t.Take("MULTICAST") {
		_, blocks := t.bulkSize()
		name, operands = name+".multicast::cluster", append(operands, in(blocks))
	}
	t.request(name, operands...)
}

// bulkOperation takes the operation of a reduction, if there is one, and returns how PTX's mnemonic starts.
func (t *translator) bulkOperation() string {
	if operation := t.OneOf("ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR", "XOR"); operation != "" {
		return "cp.reduce.async.bulk." + strings.ToLower(operation)
	}
	return "cp.async.bulk"
}

func (t *translator) storeBox() {
	modifiers, addresses, box := t.box(1)
	t.request(t.bulkOperation()+modifiers+".global.shared::cta.bulk_group", box, addresses[0])
}

func (t *translator) prefetchBox() {
	t.require(t.Take("L2"))
	modifiers, _, box := t.box(0)
	t.request("cp.async.bulk.prefetch"+modifiers+".L2.global", box)
}

// bulkSize takes the operand whose lower half counts chunks, and whose upper half has the blocks of a multicast.
func (t *translator) bulkSize() (bytes, blocks value) {
	word := t.integer()
	return t.times(t.field(word, 0, 16, false), t.word(tma.ChunkBytes)), t.field(word, 16, 16, false)
}

// copyBytes translates UBLKCP and UBLKRED. A destination in shared memory has its mbarrier in the next register.
func (t *translator) copyBytes() {
	name, toSpace, fromSpace := t.bulkOperation(), t.OneOf("S", "G"), t.OneOf("S", "G")
	if t.ignore("RN"); t.in.Opcode == "UBLKRED" {
		name += "." + t.takeType(func(typ syntax.Type) bool { return typ.Integer() || typ.Float() }, syntax.U32).String()
	}
	to, from := t.uniformRow(), t.uniformRow()
	bytes, blocks := t.bulkSize()
	switch {
	case toSpace == "G":
		t.request(name+".global.shared::cta.bulk_group", at(t.readLong(to), 0), at(t.read(from), 0), in(bytes))
	case fromSpace == "S":
		t.request(name+".shared::cluster.shared::cta"+completesBytes, at(t.read(to), 0), at(t.read(from), 0), in(bytes), at(t.read(to.plus(1)), 0))
	default:
		name += ".shared::cluster.global" + completesBytes
		operands := []operand{at(t.read(to), 0), at(t.readLong(from), 0), in(bytes), at(t.read(to.plus(1)), 0)}
		if t.Take("MULTICAST") {
			name, operands = name+".multicast::cluster", append(operands, in(blocks))
		}
		t.request(name, operands...)
	}
}

func (t *translator) prefetchBytes() {
	t.require(t.Take("L2"))
	from := t.readLong(t.uniformRow())
	bytes, _ := t.bulkSize()
	t.request("cp.async.bulk.prefetch.L2.global", at(from, 0), in(bytes))
}

func (t *translator) commitBulkCopies() { t.do("cp.async.bulk.commit_group") }

// awaitBulkCopies translates a DEPBAR, and reports true, if the latest group that its scoreboard counts is one of bulk copies.
// A wait for their writes, and not just their reads, shows only in that it then empties L1.
func (t *translator) awaitBulkCopies(scoreboard int, pending int64) bool {
	for back := range t.Code {
		switch earlier := &t.Code[(t.inst-back+len(t.Code))%len(t.Code)]; {
		case earlier.Opcode == "LDGDEPBAR" && writeScoreboard(earlier) == scoreboard:
			return false
		case earlier.Opcode == "UTMACMDFLUSH" && readScoreboard(earlier) == scoreboard:
			awaitsWrites := t.inst+1 < len(t.Code) && t.Code[t.inst+1].Opcode == "CCTL"
			t.do("cp.async.bulk.wait_group"+either(awaitsWrites, "", ".read"), in(t.word(uint32(pending))))
			return true
		}
	}
	return false
}

// readScoreboard returns the scoreboard that counts an instruction until it has read its sources.
func readScoreboard(in *listing.Instruction) int { return int(in.Encoding[1] >> (113 - 64) & 7) }

// sendToPeer translates STAS and REDAS, whose pair of registers has the destination and the mbarrier.
func (t *translator) sendToPeer() {
	a := t.next(listing.Memory).Address
	t.require(a.Uniform == listing.URZ)
	addresses := t.readWords(registerOf(listing.Register, a.Base), 2)
	var name string
	var data operand
	if t.in.Opcode == "STAS" {
		p := takeAs(t, payloads)
		name, data = "st.async"+p.modifiers, vector(t.readWords(t.nextRegister(), p.words)...)
	} else {
		u := t.update()
		name, data = "red.async."+u.operation+u.modifiers, t.updateOperand(u)
	}
	t.do(name+string(clusterShared)+completesBytes, at(addresses[0], a.Offset), data, at(addresses[1], 0))
}
