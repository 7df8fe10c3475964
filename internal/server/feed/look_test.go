package feed

import (
	"testing"
	"time"

	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func TestLooksCoverTheDaysInWhichFilesCanCome(t *testing.T) {
	const day = 24 * time.Hour
	age, looks := store.SecondLookAfter, 1
	for wait, again := NextLook(report.PyPI, age); again; wait, again = NextLook(report.PyPI, age) {
		if age, looks = age+wait, looks+1; wait <= 0 || wait > day {
			t.Fatalf("look %d comes after %s", looks, wait)
		}
	}
	if age != 14*day+store.SecondLookAfter || looks != 21 {
		t.Errorf("the last of %d looks is at %s", looks, age)
	}
}
