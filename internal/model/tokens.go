package model

import "sync"

type byteKind int

const (
	other byteKind = iota
	lower
	upper
	digit
	blank
)

func kindOf(b byte) byteKind {
	switch {
	case 'a' <= b && b <= 'z':
		return lower
	case 'A' <= b && b <= 'Z':
		return upper
	case '0' <= b && b <= '9':
		return digit
	case b == ' ':
		return blank
	}
	return other
}

// Tokens estimates the tokens in text, erring high. Dividing bytes by four
// would not do: encoded payloads take nearly a token for each byte.
func Tokens(text string) int {
	const longestWord = 14
	tokens := 0
	for start, end := 0, 0; start < len(text); start = end {
		kind := kindOf(text[start])
		for end < len(text) && kindOf(text[end]) == kind {
			end++
		}
		switch length := end - start; {
		case kind == blank:
			tokens += (length + 2) / 4
		case kind == lower && length <= longestWord:
			tokens += (length + 3) / 4
		case kind == lower, kind == upper:
			tokens += (2*length + 2) / 3
		default:
			tokens += length
		}
	}
	return max(tokens, (len(text)+2)/3)
}

// fewestTokens is a floor for any tokenizer: none joins two words, or a word and a number.
func fewestTokens(text string) int {
	words, previous := 0, other
	for i := range len(text) {
		kind := kindOf(text[i])
		if kind == upper {
			kind = lower
		}
		if kind != previous && (kind == lower || kind == digit) {
			words++
		}
		previous = kind
	}
	return words
}

// wasTruncated tells from the tokens that a server counted whether it silently
// cut the prompt: they are impossibly few, or just fill a usual window.
func wasTruncated(prompt string, counted int) bool {
	if counted == 0 {
		return false
	}
	fillsWindow := counted >= 2048 && counted&(counted-1) == 0
	return counted < fewestTokens(prompt) || fillsWindow && counted < Tokens(prompt)
}

// A budget hands out tokens before a call, so that calls under way together cannot overspend.
type budget struct {
	mu           sync.Mutex
	limit, spent int
}

func (b *budget) reserve(tokens int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.limit > 0 && b.spent+tokens > b.limit {
		return false
	}
	b.spent += tokens
	return true
}

func (b *budget) settle(reserved, used int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += used - reserved
}
