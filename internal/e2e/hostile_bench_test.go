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

// BenchmarkHostile runs the command on each padding, and reports its peak memory.
func BenchmarkHostile(b *testing.B) {
	timer, program, usage := testtool.Require(b, "time"), filepath.Join(b.TempDir(), "customs"), filepath.Join(b.TempDir(), "usage")
	must(exec.CommandContext(b.Context(), "go", "build", "-o", program, "./cmd/customs").Output())
	all := maps.Clone(smallPaddings)
	maps.Copy(all, largePaddings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			path := all[name].write(b)
			for b.Loop() {
				// A child of this process would start with its peak, so GNU time stands between them.
				scan := exec.CommandContext(b.Context(), timer, "-o", usage, "-qf", "%M %U %S", program, "scan", "--no-cache", "--format", "jsonl", "--timeout", "30s", path)
				output, _ := scan.Output() // the exit status tells the verdict
				var r report.Report
				if err := json.Unmarshal(output, &r); err != nil || r.Verdict == report.Clean {
					b.Fatalf("%v: %s", err, describe(&r))
				}
				var kilobytes, user, system float64
				must(fmt.Sscan(string(must(os.ReadFile(usage))), &kilobytes, &user, &system))
				b.ReportMetric(kilobytes/1024, "peak-MiB")
				b.ReportMetric(user+system, "CPU-s/"+string(r.Verdict))
			}
		})
	}
}
