package detect

import (
	"iter"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// NativeStrings reports the addresses and secret stores that a compiled file names.
// Its code cannot be followed, but few droppers trouble to hide these.
func NativeStrings(m *interp.Machine, c *interp.Call, content string) {
	const shortest, longest, mostPlain = 10, 2048, 10
	plain := 0
	for found := range printableRuns(content, shortest) {
		if at := strings.Index(found, "http"); at >= 0 && strings.Contains(found[at:], "://") {
			found, _, _ = strings.Cut(found[at:], " ")
		} else if !strings.Contains(found, `\`) {
			continue
		}
		found = found[:min(len(found), longest)]
		text := catalog.NewText(found)
		telling := catalog.Classify("site.", text) != nil || catalog.Classify("content.", text) != nil
		if !telling && text.Host != "" && strings.HasPrefix(found, "http") {
			plain++
			telling = plain <= mostPlain
		}
		if telling {
			m.Emit(c, catalog.EmbeddedText, value.String(found), value.Unknown)
		}
	}
}

// printableRuns yields the runs of ASCII in binary data, whether a character
// takes one byte or, as on Windows, two.
func printableRuns(data string, shortest int) iter.Seq[string] {
	printable := func(i int) bool { return i < len(data) && data[i] >= ' ' && data[i] <= '~' }
	return func(yield func(string) bool) {
		for start := 0; start < len(data); start++ {
			end, width := start, 1
			if start+1 < len(data) && data[start+1] == 0 {
				width = 2
			}
			for printable(end) && (width == 1 || end+1 < len(data) && data[end+1] == 0) {
				end += width
			}
			if end-start >= shortest*width && !yield(strings.ReplaceAll(data[start:end], "\x00", "")) {
				return
			}
			start = max(start, end-1)
		}
	}
}
