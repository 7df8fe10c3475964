package model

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

// truncation tells from the tokens that a server counted whether it silently
// cut the prompt, and to what window, or 0. The count is then impossibly low, or
// fills a usual window, or is what Ollama keeps: half of one, and two or three more.
func truncation(prompt string, counted int) (window int, cut bool) {
	const smallest = 2000
	if counted <= 0 {
		return 0, false
	}
	estimate := Tokens(prompt)
	for _, half := range []int{counted - 2, counted - 3} {
		// Only a prompt longer than the whole window is cut. The margin allows for a low estimate.
		if isRound := half%512 == 0 || half%500 == 0; isRound && 2*half >= smallest && estimate > half*7/4 {
			return 2 * half, true
		}
	}
	for _, full := range []int{counted, counted + 1} {
		if full >= smallest && full&(full-1) == 0 && counted < estimate {
			return full, true
		}
	}
	return 0, counted < fewestTokens(prompt)
}
