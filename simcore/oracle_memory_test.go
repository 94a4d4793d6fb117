package simcore

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Times here are in cycles. Fractions are multiples of 1/65536, which floats hold exactly.
const timeSteps = 1 << 16

func roundDown(cycles float64) float64 { return math.Floor(cycles*timeSteps) / timeSteps }

// sectorTime returns the time of a sector at some bandwidth.
func sectorTime(bytesPerCycle float64) float64 {
	return math.Ceil(trace.SectorBytes*timeSteps/bytesPerCycle) / timeSteps
}

func whole(cycles float64) int64 { return int64(math.Floor(cycles)) }

// dealTo returns the place of an address among n, and its number within that place.
func dealTo(address, n int) (place, number int) {
	number = address / n
	start := int(uint64(uint32(number)*0x9e3779b9) * uint64(n) >> 32)
	return (address + start) % n, number
}

func hashTo(address, n int) int {
	h := uint32(address) * 0x9e3779b1
	return int(uint64((h^h>>15)*0x85ebca6b) * uint64(n) >> 32)
}

func shuffled(address int) int {
	low := (address + hashTo(address/256, 256)) * 0x9d % 256
	low = (low ^ low/16) * 0x6b % 256
	return address - address%256 + (low ^ low/8)
}

// nearest returns a share of some things: the nearest whole number, and at least one.
func nearest(things, sharers int) int { return max((things+sharers/2)/sharers, 1) }

type plainLine struct {
	number           int
	sectors, dirty   uint8
	ready            int64
	filledAt, usedAt int
	secondChance     bool
	nearSince        int
}

type plainCache struct {
	ways        int
	sets        [][]*plainLine
	hands       []int
	replacement Replacement
	uses        int
	draws       *rand.PCG
}

// newPlainCache has the shape that holds most of so many lines, with the given ways or just fewer.
func newPlainCache(lines, ways int, replacement Replacement) *plainCache {
	sets := lines / ways
	if more := ceilDiv(lines, ways); more > 0 && more*(lines/more) > sets*ways {
		sets, ways = more, lines/more
	}
	return &plainCache{ways: ways, sets: make([][]*plainLine, sets), hands: make([]int, sets), replacement: replacement, draws: rand.NewPCG(1, 1)}
}

func (c *plainCache) find(number int) *plainLine {
	for _, set := range c.sets {
		if way := slices.IndexFunc(set, func(l *plainLine) bool { return l.number == number }); way >= 0 {
			return set[way]
		}
	}
	return nil
}

// use is find, and tells the replacement policy of a hit.
func (c *plainCache) use(number int) *plainLine {
	l := c.find(number)
	if l != nil {
		c.uses++
		l.usedAt, l.secondChance = c.uses, true
	}
	return l
}

// insert returns a new line, and the one that it evicts, if any.
func (c *plainCache) insert(number, set int) (l, victim *plainLine) {
	c.uses++
	l = &plainLine{number: number, filledAt: c.uses, usedAt: c.uses}
	if len(c.sets[set]) < c.ways {
		c.sets[set] = append(c.sets[set], l)
		return l, nil
	}
	victim = c.victim(set)
	c.sets[set][slices.Index(c.sets[set], victim)] = l
	return l, victim
}

func (c *plainCache) victim(set int) *plainLine {
	lines := c.sets[set]
	switch c.replacement {
	case LeastRecentlyUsed:
		return slices.MinFunc(lines, func(a, b *plainLine) int { return cmp.Compare(a.usedAt, b.usedAt) })
	case FirstInFirstOut:
		return slices.MinFunc(lines, func(a, b *plainLine) int { return cmp.Compare(a.filledAt, b.filledAt) })
	case RandomVictim:
		return lines[c.draws.Uint64()%uint64(c.ways)]
	default:
		for {
			l := lines[c.hands[set]]
			if c.hands[set] = (c.hands[set] + 1) % c.ways; !l.secondChance {
				return l
			}
			l.secondChance = false
		}
	}
}

// plainQueue holds a limited number of entries, which leave in order.
type plainQueue struct {
	size   int
	leaves []int64 // of all entries so far
}

// room returns when n more entries fit.
func (q *plainQueue) room(n int) int64 {
	if mustLeave := len(q.leaves) + n - q.size; mustLeave > 0 {
		return q.leaves[mustLeave-1]
	}
	return 0
}

func (q *plainQueue) add(n int, leave int64) {
	if len(q.leaves) > 0 {
		leave = max(leave, q.leaves[len(q.leaves)-1])
	}
	q.leaves = append(q.leaves, slices.Repeat([]int64{leave}, n)...)
}

type plainL1 struct {
	c                        *Config
	t                        *trace.Trace
	l2                       *plainL2
	tags                     *plainCache
	firstLocal               int
	accesses, misses, stores plainQueue
	banksFree, at            int64
	portFree, linkFree       float64
}

func newPlainL1(c *Config, t *trace.Trace, l2 *plainL2, lines, firstLocal int) *plainL1 {
	return &plainL1{
		c: c, t: t, l2: l2, tags: newPlainCache(lines, c.L1Ways, c.L1Replacement), firstLocal: firstLocal,
		accesses: plainQueue{size: c.LSUQueue}, misses: plainQueue{size: c.L1MissRegisters}, stores: plainQueue{size: c.StoreQueue},
	}
}

// access returns when an access is done, and when the queue before the banks takes another.
func (m *plainL1) access(op *trace.Op, header trace.Header, lines []uint32, slot int, now int64) (done, room int64) {
	c := m.c
	m.at = max(now, m.banksFree)
	passes := header.Passes()
	held, latency := passes*int64(c.BankCycles), c.SharedLatency
	if op.Space == trace.Shared {
		held += header.Collisions() * int64(c.SharedAtomicCycles)
	}
	for i, word := range lines {
		number, sectors := int(trace.Line(word).Number()), trace.Line(word).Sectors()
		if op.Space == trace.Local {
			number += m.firstLocal + slot*m.t.LocalLines
		}
		turns := int64(1)
		if i == 0 {
			turns += header.Collisions()
		}
		var lineDone int64
		lineDone, latency = m.serve(op, number, sectors, turns)
		done = max(done, lineDone)
	}
	if op.Space == trace.Texture {
		passes = max(passes, int64(ceilDiv(c.WarpSize, c.TextureLanes)))
		held = passes * int64(c.BankCycles)
	}
	latency += int(passes-1) * c.PassLatency
	m.banksFree = m.at + held
	m.accesses.add(1, m.banksFree)
	return max(done, m.banksFree+int64(latency-c.BankCycles)), m.accesses.room(1)
}

// serve returns when one line of an access is done, and the latency of a hit.
func (m *plainL1) serve(op *trace.Op, number int, sectors uint8, turns int64) (done int64, latency int) {
	c := m.c
	switch {
	case op.Space == trace.Cluster:
		return m.remote(sectors), 1
	case op.Space == trace.Local && op.Class == trace.Load:
		return m.load(number, sectors), c.L1Latency
	case op.Space == trace.Local || op.Class == trace.Store:
		return m.store(number, sectors, op.Space == trace.Local || c.L1CachesGlobal), 1
	case op.Class == trace.Atomic:
		if l := m.tags.find(number); l != nil {
			l.sectors &^= sectors
		}
		return m.miss(number, sectors, turns), 1
	case op.Space == trace.Constant && c.PerfectConstants:
		return 0, c.ConstantLatency
	case op.Space == trace.Constant:
		return m.load(number, sectors), c.ConstantLatency
	case op.Space == trace.Texture:
		return m.load(number, sectors) + int64(max(c.TextureLatency-c.L1Latency, 0)), c.TextureLatency
	case m.t.Code[op.Inst].BypassL1 || !c.L1CachesGlobal:
		return m.miss(number, sectors, 0), 1
	default:
		return m.load(number, sectors), c.L1Latency
	}
}

// allocate returns a line, which it makes resident if there is an L1.
func (m *plainL1) allocate(number int) *plainLine {
	l := m.tags.use(number)
	switch {
	case l != nil:
	case len(m.tags.sets) == 0:
		l = new(plainLine)
	default:
		set, _ := dealTo(number, len(m.tags.sets))
		l, _ = m.tags.insert(number, set)
	}
	return l
}

func (m *plainL1) load(number int, sectors uint8) (done int64) {
	l := m.allocate(number)
	if sectors&l.sectors != 0 {
		done = l.ready
	}
	if missing := sectors &^ l.sectors; missing != 0 {
		arrives := m.miss(number, missing, 0)
		done, l.ready, l.sectors = max(done, arrives), max(l.ready, arrives), l.sectors|missing
	}
	return done
}

func (m *plainL1) store(number int, sectors uint8, allocate bool) int64 {
	n := bits.OnesCount8(sectors)
	m.at = max(m.at, m.stores.room(n))
	done := m.l2.write(number, sectors, m.crossPort(n))
	m.stores.add(n, done)
	if allocate {
		m.allocate(number).sectors |= sectors
	}
	return done
}

func (m *plainL1) miss(number int, sectors uint8, turns int64) int64 {
	n := bits.OnesCount8(sectors)
	m.at = max(m.at, m.misses.room(n))
	crossed := m.crossPort(n)
	arrives, latency := m.l2.read(number, sectors, m.at, turns)
	arrives = max(arrives, crossed+latency)
	m.misses.add(n, arrives)
	return arrives
}

// fetchCode returns when a line of instructions arrives from L2.
func (m *plainL1) fetchCode(number int, now int64) int64 {
	var crossed int64
	for range trace.SectorsPerLine {
		m.portFree = max(m.portFree, float64(now))
		crossed = whole(m.portFree)
		m.portFree += sectorTime(m.c.SMPortBytes)
		m.l2.tally.l2Sectors++
	}
	at, lag := m.l2.join(now)
	return max(crossed, m.l2.pass(number, trace.SectorsPerLine, m.l2.readTime, at)+lag) + m.c.l2Cycles()
}

// crossPort returns when the last of some sectors starts through the port.
func (m *plainL1) crossPort(sectors int) (last int64) {
	each := sectorTime(m.c.SMPortBytes)
	for range sectors {
		m.portFree = max(m.portFree, float64(m.at))
		last = whole(m.portFree)
		m.portFree += each
		m.l2.tally.l2Sectors++
	}
	m.at = max(m.at, whole(m.portFree-float64(m.c.L1MissQueue)*each))
	return last
}

type plainL2 struct {
	c     *Config
	tally *tally
	share int

	alone                 bool
	turnStart, turnLength int64

	tags                *plainCache
	lines, setsEach     int
	near                int
	sliceFree           []float64
	readTime, writeTime float64 // of a sector in a slice
	lineFree            map[int]int64

	inFlight  plainQueue
	channels  []*plainChannel
	queueTime float64 // times as long as in DRAM as a whole
}

type plainChannel struct {
	free    []float64 // by queue
	reading []bool
	rows    []struct{ page, opened int64 }
}

func newPlainL2(c *Config, share int, counts *tally) *plainL2 {
	m := &plainL2{c: c, tally: counts, share: share, lineFree: map[int]int64{}, inFlight: plainQueue{size: max(c.DRAMQueue/share, trace.SectorsPerLine)}}
	allSlices, bandwidth := max(int(math.Round(c.L2BytesPerCycle/float64(c.L2SliceBytes))), 1), c.L2BytesPerCycle
	if c.CrossbarBlocking {
		bandwidth *= crossbarEfficiency(allSlices, c.SMCount)
	}
	m.sliceFree = make([]float64, nearest(allSlices, share))
	slower := float64(share * len(m.sliceFree))
	m.readTime, m.writeTime = sectorTime(bandwidth)*slower, sectorTime(bandwidth/c.L2WriteCost)*slower

	m.lines = c.L2KB * 1024 / trace.LineBytes / share
	if each := m.lines / len(m.sliceFree) / c.L2Ways; each >= 16 {
		m.setsEach, m.lines = each, each*len(m.sliceFree)*c.L2Ways
	}
	m.tags = newPlainCache(m.lines, c.L2Ways, c.L2Replacement)

	channels := nearest(c.DRAMChannels, share)
	queues := nearest(c.DRAMChannels*c.DRAMChannelQueues, share*channels)
	for range channels {
		rows := make([]struct{ page, opened int64 }, 2*nearest(c.DRAMChannels*8, share*channels))
		m.channels = append(m.channels, &plainChannel{make([]float64, queues), make([]bool, queues), rows})
	}
	m.queueTime = float64(share * channels * queues)
	return m
}

// join returns when a request joins the shared queues, and how far its SM is ahead of that.
func (m *plainL2) join(sent int64) (at, lag int64) {
	if m.alone || sent < m.turnStart {
		return sent, 0
	}
	return m.turnStart, min(sent-m.turnStart, m.turnLength)
}

// pass returns when the last of some sectors starts through the line's slice.
func (m *plainL2) pass(number, sectors int, each float64, at int64) (last int64) {
	slice, _ := dealTo(number, len(m.sliceFree))
	for range sectors {
		m.sliceFree[slice] = max(m.sliceFree[slice], float64(at))
		last = whole(m.sliceFree[slice])
		m.sliceFree[slice] += each
	}
	return last
}

func (m *plainL2) setOf(number int) int {
	if m.setsEach == 0 {
		set, _ := dealTo(number, len(m.tags.sets))
		return set
	}
	slice, within := dealTo(number, len(m.sliceFree))
	set, _ := dealTo(within, m.setsEach)
	return slice*m.setsEach + set
}

// insert returns a new line, or nil if there is no L2, and when DRAM has taken its victim.
func (m *plainL2) insert(number int, at int64) (*plainLine, int64) {
	if len(m.tags.sets) == 0 {
		return nil, at
	}
	l, victim := m.tags.insert(number, m.setOf(number))
	l.nearSince = m.near
	m.near++
	if victim != nil && victim.dirty != 0 && !m.c.EagerWriteBack {
		at = m.writeDRAM(victim.number, victim.dirty, at)
	}
	return l, at
}

// copyIn takes the last lines that fit of what the host has written.
func (m *plainL2) copyIn(ranges []trace.LineRange) {
	var numbers []int
	for _, r := range ranges {
		for number := r.First; number < r.End; number++ {
			numbers = append(numbers, int(number))
		}
	}
	for _, number := range numbers[max(len(numbers)-len(m.tags.sets)*m.tags.ways, 0):] {
		l := m.tags.find(number)
		if l == nil {
			l, _ = m.tags.insert(number, m.setOf(number))
		}
		l.sectors, l.dirty, l.ready, l.nearSince = 0b1111, 0, 0, m.near
		if far := bits.OnesCount(uint(number))%2 == 1; far {
			l.nearSince = m.near - m.lines/2 - 1
		}
	}
}

// read serves a load, or an atomic if it has any turns.
func (m *plainL2) read(number int, sectors uint8, sent, turns int64) (arrives, latency int64) {
	c := m.c
	at, lag := m.join(sent)
	passed, l := m.pass(number, bits.OnesCount8(sectors), m.readTime, at)+lag, m.tags.use(number)
	var present uint8
	if latency = c.l2Cycles(); l != nil {
		if c.L2FarLatency > 0 && m.near-l.nearSince > m.lines/2 {
			latency, l.nearSince = min(int64(c.L2FarLatency), c.dramCycles()), m.near
			l.ready = max(l.ready, passed+latency)
			m.near++
		}
		if present = l.sectors; present&sectors != 0 {
			arrives = l.ready
		}
	}
	if missing := sectors &^ present; missing != 0 {
		missing, latency = m.fetchedWith(missing)&^present, c.dramCycles()
		filled := max(m.readDRAM(number, missing, at)+lag, passed+latency)
		if arrives = max(arrives, filled); l == nil {
			l, _ = m.insert(number, at)
		}
		if l != nil {
			l.sectors, l.ready = l.sectors|missing, max(l.ready, filled)
		}
	}
	if turns > 0 {
		each := int64(c.AtomicCycles)
		place, _ := dealTo(number, 4096)
		m.lineFree[place] = max(m.lineFree[place], at) + turns*each
		passed = max(passed, m.lineFree[place]-each+lag)
		m.markDirty(l, number, sectors, at)
	}
	return max(arrives, passed+latency), latency
}

// fetchedWith returns all the sectors that a miss on some reads.
func (m *plainL2) fetchedWith(missing uint8) (fetched uint8) {
	size := m.c.L2FetchBytes / trace.SectorBytes
	if m.c.L2KB == 0 {
		size = 1
	}
	for first := 0; first < trace.SectorsPerLine; first += size {
		if piece := uint8(1<<size-1) << first; piece&missing != 0 {
			fetched |= piece
		}
	}
	return fetched
}

func (m *plainL2) write(number int, sectors uint8, sent int64) int64 {
	at, lag := m.join(sent)
	flits := bits.OnesCount8(sectors)
	if m.c.L2WriteHeader {
		flits++
	}
	passed := m.pass(number, flits, m.writeTime, at-whole(float64(bits.OnesCount8(sectors)-1)*sectorTime(m.c.SMPortBytes)))
	l := m.tags.use(number)
	if l == nil {
		l, at = m.insert(number, at)
	}
	if l != nil {
		l.sectors |= sectors
	}
	return max(sent, passed+lag, m.markDirty(l, number, sectors, at)+lag) + m.c.l2Cycles()
}

// markDirty returns when DRAM has taken any write that the sectors cause now.
func (m *plainL2) markDirty(l *plainLine, number int, sectors uint8, at int64) int64 {
	if l == nil {
		return m.writeDRAM(number, sectors, at)
	}
	fresh := sectors &^ l.dirty
	if l.dirty |= sectors; fresh != 0 && m.c.EagerWriteBack {
		return m.writeDRAM(number, fresh, at)
	}
	return at
}

func (m *plainL2) readDRAM(number int, sectors uint8, at int64) int64 {
	n := bits.OnesCount8(sectors)
	arrives := m.transfer(number, n, max(at, m.inFlight.room(n)), true) + m.c.dramCycles()
	m.inFlight.add(n, arrives-m.c.l2Cycles())
	m.tally.dramReads += int64(n)
	return arrives
}

func (m *plainL2) writeDRAM(number int, sectors uint8, at int64) int64 {
	n := bits.OnesCount8(sectors)
	at = max(at, m.inFlight.room(1))
	m.inFlight.add(1, m.transfer(number, n, at, false)+m.c.dramCycles()-m.c.l2Cycles())
	m.tally.dramWrites += int64(n)
	return at
}

// transfer returns when the last of a line's sectors starts over its channel.
func (m *plainL2) transfer(number, sectors int, at int64, reading bool) int64 {
	c := m.c
	index, piece := dealTo(number/2, len(m.channels))
	channel := m.channels[index]
	queue, bandwidth := shuffled(2*piece+number%2)%len(channel.free), c.DRAMGBps*c.DRAMEfficiency*1000/c.ClockMHz
	if other := hashTo(2*piece+number%2, len(channel.free)); channel.free[queue] > max(float64(at+c.dramCycles()), channel.free[other]) {
		queue = other
	}
	each := sectorTime(bandwidth)
	if channel.reading[queue] && !reading {
		each = sectorTime(bandwidth / c.DRAMWriteCost)
	}
	start := max(channel.free[queue], float64(at))
	channel.free[queue], channel.reading[queue] = start+float64(sectors)*each*m.queueTime, reading
	last := whole(start + float64((sectors-1)*c.DRAMChannels)*sectorTime(bandwidth))
	if c.DRAMRowCycles == 0 {
		return last
	}
	page := piece/16 + 1
	row := &channel.rows[2*hashTo(page, len(channel.rows)/2)+piece%2]
	if row.page != int64(page) {
		row.page, row.opened = int64(page), max(at+max(c.atClock(c.DRAMRowCycles), 1), row.opened+c.atClock(c.DRAMRowInterval))
	}
	return max(last, row.opened)
}

// idle returns when DRAM has done all that it was given.
func (m *plainL2) idle() (cycle int64) {
	for _, channel := range m.channels {
		cycle = max(cycle, int64(math.Ceil(slices.Max(channel.free))))
	}
	return cycle
}
