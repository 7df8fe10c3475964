package gate

import (
	"context"
	"slices"
	"testing"
	"time"
)

func TestPoolDiscardsOnlyWhatIsIdle(t *testing.T) {
	var discarded []string
	p := newPool(2, time.Hour, func(string) int64 { return 1 }, func(value string) { discarded = append(discarded, value) })
	take := func(key string) func() {
		_, release, _ := p.get(t.Context(), key, func(context.Context) (string, error) { return key, nil })
		return release
	}
	held := take("held")
	for _, key := range []string{"a", "b", "a", "c"} {
		take(key)()
	}
	if p.close(); len(discarded) != 3 || discarded[0] != "b" {
		t.Errorf("discarded %v", discarded)
	}
	if held(); !slices.Contains(discarded, "held") {
		t.Errorf("discarded %v", discarded)
	}
}
