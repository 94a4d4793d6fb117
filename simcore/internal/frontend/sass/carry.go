package sass

import "slices"

// term is a word of a sum. In the lowest word of a longer sum a flipped term is negated, and in the others inverted.
type term struct {
	value
	flipped bool
}

// carryingSum is the lowest word of a longer sum.
type carryingSum struct {
	terms   [3]term
	sum     value
	carries []value
}

func (b *builder) total(terms [3]term) value {
	sum := b.number(b.values[terms[0].value].typ, 0)
	for _, x := range terms {
		if !x.flipped {
			sum = b.plus(sum, x.value)
		}
	}
	for _, x := range terms {
		if x.flipped {
			sum = b.minus(sum, x.value)
		}
	}
	return sum
}

// lowestWord returns a sum, and n predicates of which as many hold as it carries.
func (b *builder) lowestWord(terms [3]term, n int) (sum value, carries []value) {
	if sum = b.total(terms); n == 0 {
		return sum, nil
	}
	var negations uint64
	for _, x := range terms {
		negations += either[uint64](x.flipped, 1, 0)
	}
	carries = b.carriesOf(terms, b.long(negations), n)
	b.sums[carries[0]] = &carryingSum{terms, sum, carries}
	return sum, carries
}

// laterWord is lowestWord for a word that takes the carries of the one below.
func (b *builder) laterWord(terms [3]term, taken []value, n int) (sum value, carries []value) {
	taken = slices.DeleteFunc(taken, func(p value) bool { return b.is(p, 0) })
	if whole := b.wholeSum(terms, taken); whole != none && n == 0 {
		return b.high(whole), nil
	}
	sum = b.word(0)
	for _, p := range taken {
		sum = b.plus(sum, b.asWord(p))
	}
	carries = b.carriesOf(terms, b.extend(sum, false), n)
	for _, x := range terms {
		sum = b.plus(sum, b.bitsOf(x))
	}
	return sum, carries
}

func (b *builder) bitsOf(x term) value {
	if x.flipped {
		return b.not(x.value)
	}
	return x.value
}

func (b *builder) carriesOf(terms [3]term, exact value, n int) (carries []value) {
	for i := 0; i < len(terms) && n > 0; i++ {
		exact = b.plus(exact, b.extend(b.bitsOf(terms[i]), false))
	}
	for i := range uint64(n) {
		carries = append(carries, b.test("setp.ge.u64", exact, b.long((i+1)<<32)))
	}
	return carries
}

// wholeSum returns a sum of 64 bits, given the terms of its upper half and the carries that it takes.
// It returns none unless those are all the carries of one sum in this block.
func (b *builder) wholeSum(upper [3]term, taken []value) value {
	i := slices.IndexFunc(taken, func(p value) bool { return b.sums[p] != nil && b.values[p].def != nil })
	if i < 0 {
		return none
	}
	lower := b.sums[taken[i]]
	if !slices.Equal(slices.Sorted(slices.Values(taken)), slices.Sorted(slices.Values(lower.carries))) {
		return none
	}
	var terms [3]term
	for i, j := range b.bestPairing(lower.terms, upper) {
		low := lower.terms[i]
		terms[i] = term{b.pack(low.value, b.upperHalf(low, upper[j])), low.flipped}
	}
	whole := b.total(terms)
	if info := &b.values[whole]; info.def != nil && info.low == none {
		info.low = lower.sum
	}
	return whole
}

// upperHalf returns what to pack with a lower term, so that the two are added or subtracted as one.
func (b *builder) upperHalf(low, high term) value {
	return b.bitsOf(term{high.value, low.flipped != high.flipped})
}

// bestPairing tells which upper term to pack with each lower one. Any choice gives the same sum.
func (b *builder) bestPairing(lower, upper [3]term) (best [3]int) {
	var fit [3][3]int
	for i, low := range lower {
		for j := range upper {
			high := b.upperHalf(low, upper[j])
			_, lowIsLiteral := b.literal(low.value)
			switch _, highIsLiteral := b.literal(high); {
			case lowIsLiteral && highIsLiteral:
				fit[i][j] = 2
			case highIsLiteral:
				fit[i][j] = 1
			case b.wholeOf(low.value, high) != none:
				fit[i][j] = 4
			}
		}
	}
	most := -1
	for _, order := range [][3]int{{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}} {
		if score := fit[0][order[0]] + fit[1][order[1]] + fit[2][order[2]]; score > most {
			best, most = order, score
		}
	}
	return best
}
