package source

import "github.com/aymanbagabas/go-udiff/lcs"

// NoRow is the side of a Pair that only the other version has.
const NoRow = -1

// A Pair is the rows of two versions that stand side by side.
type Pair struct {
	Old, New int
	Changed  bool
}

// Compare pairs the rows of two versions. Either may be nil, for a file that one of them lacks.
func Compare(former, present *Document) (pairs []Pair) {
	before, after := former.texts(), present.texts()
	old, now := 0, 0
	take := func(next *int, end int) int {
		if *next >= end {
			return NoRow
		}
		*next++
		return *next - 1
	}
	pairUpTo := func(oldEnd, newEnd int, changed bool) {
		for old < oldEnd || now < newEnd {
			pairs = append(pairs, Pair{take(&old, oldEnd), take(&now, newEnd), changed})
		}
	}
	for _, diff := range lcs.DiffLines(before, after) {
		pairUpTo(diff.Start, diff.ReplStart, false)
		pairUpTo(diff.End, diff.ReplEnd, true)
	}
	pairUpTo(len(before), len(after), false)
	return pairs
}

func (d *Document) texts() (texts []string) {
	if d == nil {
		return nil
	}
	for _, row := range d.rows {
		texts = append(texts, d.text[row.start:row.end])
	}
	return texts
}
