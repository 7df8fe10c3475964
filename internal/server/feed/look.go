package feed

import (
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// NextLook returns the wait before a release of some age is looked at again for new files, or false
// if it can gain no more. Most come early, so the wait starts short and doubles, up to a day.
func NextLook(ecosystem report.Ecosystem, age time.Duration) (time.Duration, bool) {
	e, err := ecosystems.Named(ecosystem)
	if err != nil || e.Feed == nil {
		return 0, false
	}
	// The last look comes after the registry's caches have the last file.
	left := e.Feed.OpenFor + store.SecondLookAfter - age
	return min(max(age, store.SecondLookAfter), 24*time.Hour, left), left > 0
}
