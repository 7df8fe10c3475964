package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

// BenchmarkHostile runs the command on each padding and then on a small target, with an
// enforced cap of 1 GB on its memory, and reports the peak.
func BenchmarkHostile(b *testing.B) {
	command, limiter, after := newMeteredCommand(b), testtool.Require(b, "prlimit"), python("").write(b)
	all := maps.Clone(smallPaddings)
	maps.Copy(all, largePaddings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			path := all[name].write(b)
			for b.Loop() {
				output, used := command.run(b, limiter, "--data=1000000000", command.program, "scan", "--no-cache", "--jobs", "1", "--format", "json", path, after)
				var run struct{ Reports [2]report.Report }
				hostile, next := &run.Reports[0], &run.Reports[1]
				if err := json.Unmarshal(output, &run); err != nil || hostile.Verdict == report.Clean || next.Verdict != report.Malicious {
					b.Fatalf("%v: %s\nand then %s", err, describe(hostile), describe(next))
				}
				b.ReportMetric(used.mebibytes, "peak-MiB")
				b.ReportMetric(used.seconds, "CPU-s/"+string(hostile.Verdict))
			}
		})
	}
}
