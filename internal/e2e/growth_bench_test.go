package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// moduleBody is ordinary library code, with a class, a promise, a source and a sink.
const moduleBody = `
const limits%[1]d = {retries: %[1]d, folder: "cache/%[1]d"};
class Store%[1]d {
  constructor(options) { this.options = {...limits%[1]d, ...options}; this.items = new Map(); }
  put(key, item) { if (!key) throw new Error("no key in store %[1]d"); this.items.set(key, item); return this; }
  async load(name) { return JSON.parse(await require("fs").promises.readFile(this.options.folder + "/" + name, "utf8")); }
}
function total%[1]d(rows) { let sum = 0; for (const row of rows) sum += row.count > %[3]d ? row.count : 1; return sum; }
exports.open%[1]d = options => new Store%[1]d(options).put("level", process.env.LEVEL_%[1]d || total%[1]d(options.rows));
`

// BenchmarkTenfold reports what ten times the code costs, as one bundle and as many files.
func BenchmarkTenfold(b *testing.B) {
	const modules = 4000 // over 2 MB, beside which starting up counts for little
	command := newMeteredCommand(b)
	for name, write := range map[string]func(folder string, count int){
		"one bundle": func(folder string, count int) {
			must(0, os.WriteFile(filepath.Join(folder, "index.js"), []byte(numbered(count, moduleBody)), 0o600))
		},
		"many files": func(folder string, count int) {
			for i := range count / 10 {
				code := strings.ReplaceAll(numbered(10, moduleBody), "cache/", fmt.Sprint("cache", i))
				must(0, os.WriteFile(filepath.Join(folder, fmt.Sprint("part", i, ".js")), []byte(code), 0o600))
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			small, large := b.TempDir(), b.TempDir()
			write(small, modules)
			write(large, 10*modules)
			for b.Loop() {
				_, once := command.run(b, command.program, "scan", "--no-cache", small)
				_, tenfold := command.run(b, command.program, "scan", "--no-cache", large)
				b.ReportMetric(tenfold.seconds/once.seconds, "times-the-CPU")
				b.ReportMetric(tenfold.mebibytes/once.mebibytes, "times-the-memory")
			}
		})
	}
}
