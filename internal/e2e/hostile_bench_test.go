package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

// BenchmarkHostile runs the command on each padding and then on a small target, with an
// enforced cap of 1 GB on its memory, and reports the peak.
func BenchmarkHostile(b *testing.B) {
	timer, program, usage := testtool.Require(b, "time"), filepath.Join(b.TempDir(), "customs"), filepath.Join(b.TempDir(), "usage")
	must(exec.CommandContext(b.Context(), "go", "build", "-o", program, "./cmd/customs").Output())
	limiter, after := testtool.Require(b, "prlimit"), python("").write(b)
	all := maps.Clone(smallPaddings)
	maps.Copy(all, largePaddings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			path := all[name].write(b)
			for b.Loop() {
				// A child of this process would start with its peak, so GNU time stands between them.
				scan := exec.CommandContext(b.Context(), timer, "-o", usage, "-qf", "%M %U %S",
					limiter, "--data=1000000000", program, "scan", "--no-cache", "--jobs", "1", "--format", "json", path, after)
				output, _ := scan.Output() // the exit status tells the verdict
				var run struct{ Reports [2]report.Report }
				r := &run.Reports[0]
				if err := json.Unmarshal(output, &run); err != nil || r.Verdict == report.Clean || run.Reports[1].Verdict != report.Malicious {
					b.Fatalf("%v: %s\nand then %s", err, describe(r), describe(&run.Reports[1]))
				}
				var kilobytes, user, system float64
				must(fmt.Sscan(string(must(os.ReadFile(usage))), &kilobytes, &user, &system))
				b.ReportMetric(kilobytes/1024, "peak-MiB")
				b.ReportMetric(user+system, "CPU-s/"+string(r.Verdict))
			}
		})
	}
}
