package guard_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
)

// BenchmarkInstall has npm install 500 packages into an empty project with an empty cache of
// its own, from a loopback registry that answers at once: without guard, with it, and
// with it and its verdicts. The ratios are those of the medians.
func BenchmarkInstall(b *testing.B) {
	const packages = 500
	testtool.Require(b, "npm")
	server, random, unpacked := registrytest.New(b), rand.New(rand.NewPCG(1, 2)), 0
	for i := range packages {
		p := realSized(fmt.Sprint("part-", i), random)
		for child := 4*i + 1; child <= 4*i+4 && child < packages; child++ {
			p.Dependencies[fmt.Sprint("part-", child)] = "^1.0.0"
		}
		for _, text := range p.Files {
			unpacked += len(text)
		}
		server.AddNPM(p)
	}
	r := newRig(b, server.NPM, server.PyPI, files{"package.json": `{"dependencies": {"part-0": "^1.0.0"}}`})
	r.run("rm $HOME/bin/customs", 0)
	if output, err := exec.Command("go", "build", "-o", r.home+"/bin/customs", "../../cmd/customs").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, c := range []struct{ name, reset, line string }{
		{"unlocked", "package-lock.json", "npm install"}, {"locked", "", "npm install"}, {"frozen", "", "npm ci"},
	} {
		b.Run(c.name, func(b *testing.B) {
			r.TB = b
			r.run("npm install --package-lock-only", 0)
			wall, cpu := map[string][]float64{}, map[string][]float64{}
			timed := func(name, reset, line string) {
				r.run("rm -rf node_modules $HOME/.npm "+c.reset+" "+reset, 0)
				command, start := r.command(line), time.Now()
				output, err := command.CombinedOutput()
				if err != nil || !strings.Contains(string(output), "added 500") || name != "plain" && !strings.Contains(string(output), "checked 500") {
					b.Fatalf("%s: %v\n%s", line, err, output)
				}
				wall[name] = append(wall[name], time.Since(start).Seconds())
				cpu[name] = append(cpu[name], (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
			}
			for b.Loop() {
				timed("plain", "", c.line)
				timed("cold", "$HOME/.cache/customs", "customs guard "+c.line)
				timed("warm", "", "customs guard "+c.line)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(wall["plain"]), "plain-s")
			for _, name := range []string{"cold", "warm"} {
				b.ReportMetric(median(wall[name])/median(wall["plain"]), name+"/plain")
				b.ReportMetric(median(cpu[name])/median(cpu["plain"]), "cpu-"+name+"/plain")
			}
			b.ReportMetric(float64(unpacked)/1e6, "unpacked-MB")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// realSized returns a package whose size is log-normal, with a median of 25 kB and a mean of 100 kB,
// in files of about 6 kB. Half is JavaScript that its main module loads, and the rest prose and source maps.
func realSized(name string, random *rand.Rand) registrytest.Package {
	const fileBytes = 6000
	size := int(min(25e3*math.Exp(1.67*random.NormFloat64()), 4e6))
	p := registrytest.Package{Name: name, Version: "1.0.0", Files: files{}, Dependencies: files{}}
	for i := 0; i*2*fileBytes < size; i++ {
		var code, prose strings.Builder
		length := min(fileBytes, size/2-i*fileBytes)
		for code.WriteString("'use strict';\nconst path = require('path');\n"); code.Len() < length; {
			fmt.Fprintf(&code, functions[random.IntN(len(functions))], word(random), word(random), random.IntN(100))
		}
		for prose.Len() < length {
			prose.WriteString(word(random) + " ")
		}
		module := fmt.Sprintf("lib/part%d.js", i)
		p.Files[module], p.Files[[]string{"README.md", module + ".map"}[min(i, 1)]] = code.String(), prose.String()
		p.Files["index.js"] += fmt.Sprintf("exports.part%d = require('./%s');\n", i, module)
	}
	return p
}

func word(random *rand.Rand) string {
	syllables := strings.Fields("par se no de to ken val ue ran ge li st map key sco pe")
	return syllables[random.IntN(16)] + syllables[random.IntN(16)] + syllables[random.IntN(16)] + syllables[random.IntN(16)]
}

var functions = []string{`
/**
 * Returns the entries whose %[2]s is within the limit.
 * @param {Array<Object>} entries
 */
exports.%[1]s = function (entries, options = {}) {
  const limit = options.limit === undefined ? %[3]d : options.limit;
  const result = [];
  for (const entry of entries) {
    if (typeof entry.%[2]s !== 'number') throw new TypeError('%[2]s must be a number');
    if (entry.%[2]s <= limit) result.push({ ...entry, file: path.basename(entry.file) });
  }
  return result.sort((a, b) => a.%[2]s - b.%[2]s);
};
`, `
// Keeps the last %[3]d values of %[2]s.
exports.%[1]s = class {
  constructor(source) { this.source = source; this.%[2]s = new Map(); }
  get(key) {
    if (!this.%[2]s.has(key)) this.%[2]s.set(key, this.source(key));
    if (this.%[2]s.size > %[3]d) this.%[2]s.delete(this.%[2]s.keys().next().value);
    return this.%[2]s.get(key);
  }
};
`, `
// Splits text at each %[2]s, and pads the parts.
exports.%[1]s = (text) => {
  switch (typeof text) {
    case 'string': return text.split(/%[2]s\s*/g).map((part) => part.trim().padEnd(%[3]d, ' ')).join('\n');
    case 'undefined': return '';
    default: return String(text);
  }
};
`}
