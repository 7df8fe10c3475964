package value

import (
	"math"
	"strconv"
	"strings"
)

// Characters splits a known text into characters, or bytes into numbers.
func Characters(text Value) []Value {
	s := text.Text()
	list := make([]Value, 0, len(s))
	if text.Kind == BytesKind {
		for i := range len(s) {
			list = append(list, Int(int(s[i])))
		}
		return list
	}
	start := 0
	for i := range s {
		if i > 0 {
			list = append(list, String(s[start:i]))
		}
		start = i
	}
	if s != "" {
		list = append(list, String(s[start:]))
	}
	return list
}

// ToInt32 wraps a number as bit operations do.
func ToInt32(n float64) int32 {
	if math.Abs(n) < 1<<62 {
		return int32(int64(n))
	}
	if math.IsInf(n, 0) || math.IsNaN(n) {
		return 0
	}
	return int32(int64(math.Mod(n, 1<<32)))
}

// FormatNumber writes a number as most languages print it.
func FormatNumber(n float64) string {
	switch {
	case math.IsInf(n, 0):
		return strings.TrimPrefix(strconv.FormatFloat(n, 'f', -1, 64), "+") + "inity"
	case n == 0:
		return "0"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
