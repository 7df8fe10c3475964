package detect

import (
	"slices"
	"testing"
)

func TestPrintableRunsOfEitherWidth(t *testing.T) {
	data := "\x01narrow text\x00\x00\x02w\x00i\x00d\x00e\x00 \x00o\x00n\x00e\x00\x00\x00tiny\xffat the end"
	want := []string{"narrow text", "wide one", "at the end"}
	if got := slices.Collect(printableRuns(data, 5)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
