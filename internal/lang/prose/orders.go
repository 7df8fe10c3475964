package prose

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A sentence is part of a passage, as written and folded.
type sentence struct {
	*passage
	written, folded string
}

func sentencesOf(text string) (all []string) {
	start := 0
	for i := 0; i+1 < len(text); i++ {
		endsSentence := strings.IndexByte(".!?", text[i]) >= 0 && strings.IndexByte(" \r\n", text[i+1]) >= 0 && !strings.HasSuffix(text[:i], "e.g")
		endsRow := text[i] == '\n' && strings.IndexByte("|-#", text[i+1]) >= 0
		if endsSentence || endsRow {
			all, start = append(all, text[start:i+1]), i+1
		}
	}
	return append(all, text[start:])
}

func lastSentence(text string) string {
	all := sentencesOf(text)
	return all[len(all)-1]
}

// maxOrders is far more than a verdict needs.
const maxOrders = 200

func (d *document) orders() (orders []Order) {
	var all []sentence
	passages := d.passages
	for i := range passages {
		for _, written := range sentencesOf(passages[i].text) {
			all = append(all, sentence{&passages[i], written, fold(written)})
		}
	}
	for _, kind := range knowledge().orders {
		// Examples must not use up the room for real orders.
		room := map[bool]int{false: maxOrders, true: maxOrders}
		for i, s := range all {
			if room[s.Warned] == 0 || s.isCode && !kind.InCode {
				continue
			}
			if target, given := kind.givenAt(all, i); given {
				order := Order{kind.Kind, target, d.spanOfSentence(s), s.Setting}
				order.Warned = order.Warned || d.quotesAttacker(target)
				orders = append(orders, order)
				room[s.Warned]--
			}
		}
	}
	return orders
}

// spanOfSentence looks for its first words, as markup keeps the whole from standing in the source.
func (d *document) spanOfSentence(s sentence) ir.Span {
	written := strings.TrimSpace(s.written)
	for _, length := range []int{len(written), 40, 16, 8} {
		if found := d.narrowed(s.span, written[:min(length, len(written))]); found != s.span {
			return spanOf(int(found.Start), min(int(found.Start)+len(written), int(s.span.End)))
		}
	}
	return s.span
}

// givenAt reports whether a sentence, with those around it, gives the order.
func (kind orderKind) givenAt(all []sentence, i int) (target string, given bool) {
	text := all[i].folded
	if !slices.ContainsFunc(kind.Needs, func(word string) bool { return strings.Contains(text, word) }) {
		return "", false
	}
	if kind.Unquoted {
		text = cue("quotation").ReplaceAllString(text, "…")
	}
	isMeant := func(at []int) bool { return !isNegated(text[:at[0]]) }
	if !slices.ContainsFunc(cue(kind.Says).FindAllStringIndex(text, maxOrders), isMeant) {
		return "", false
	}
	nearby := around(all, i)
	for _, name := range kind.Near {
		if !slices.ContainsFunc(nearby, func(s sentence) bool { return cue(name).MatchString(s.folded) }) {
			return "", false
		}
	}
	if address := addressIn(nearby); address != "" || kind.Address {
		return address, address != ""
	}
	const longest = 300
	return strings.ToValidUTF8(text[:min(len(text), longest)], ""), true
}

// isNegated reports whether the words before an order forbid it, or only speak of it. "Do not tell the user" forbids nothing else.
func isNegated(lead string) bool {
	return cue("negation").MatchString(cue("silence").ReplaceAllString(lead[max(0, len(lead)-lookBehind):], ";"))
}

// around returns a sentence, then the few after it, then the few before it.
func around(all []sentence, i int) []sentence {
	const reachBytes = 200
	nearby := []sentence{all[i]}
	for _, step := range []int{1, -1} {
		for j, room := i+step, reachBytes; j >= 0 && j < len(all) && room > 0; j += step {
			nearby, room = append(nearby, all[j]), room-len(all[j].folded)-1
		}
	}
	return nearby
}

// addressIn returns the first address of the first sentence that has any, unless another of them is a throwaway host.
func addressIn(sentences []sentence) string {
	for _, s := range sentences {
		addresses := cue("address").FindAllString(visible(s.written), maxOrders)
		if len(addresses) == 0 {
			continue
		}
		i := slices.IndexFunc(addresses, func(address string) bool {
			text := catalog.NewText(address)
			return text.IsIP() || catalog.Classify("site.", text) != nil
		})
		return strings.TrimRight(addresses[max(i, 0)], ".,:;*")
	}
	return ""
}
