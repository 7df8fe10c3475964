package interp

import (
	"github.com/customs/customs/report"
)

// maxGapsOfACause keeps a report short. Blocking gaps are counted apart.
const maxGapsOfACause = 20

// AddGap records something that was not judged, unless there are many like it.
func (m *Machine) AddGap(cause report.Cause, blocking bool, file, detail string) {
	gap := report.Gap{Cause: cause, Blocking: blocking, File: file, Detail: detail}
	alike := 0
	for _, other := range m.Result.Gaps {
		if other == gap {
			return
		}
		if other.Cause == cause && other.Blocking == blocking {
			alike++
		}
	}
	if alike < maxGapsOfACause {
		m.Result.Gaps = append(m.Result.Gaps, gap)
	}
}
