package main

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/report"
)

// A host is large enough to hide in, and small enough to scan quickly.
const (
	minHostBytes = 10 << 10
	maxHostBytes = 1 << 20
)

// A host is an honest package, in memory.
type host struct {
	ecosystem report.Ecosystem
	files     map[string]string
	isWheel   bool
	isTool    bool
	// entry is the module that users import, and deep one far from it, or "".
	entry, deep string
}

// openHost returns nil for a package that is not fit to be a host.
func openHost(ctx context.Context, reader *artifact.Reader, sample eval.Sample) *host {
	a := reader.Open(ctx, sample.Target)
	defer a.Close()
	if len(a.Gaps) > 0 || a.UnpackedBytes < minHostBytes || a.UnpackedBytes > maxHostBytes {
		return nil
	}
	h := &host{ecosystem: sample.Ecosystem, files: map[string]string{}, isWheel: path.Ext(a.Name) == ".whl"}
	for _, file := range a.Files {
		text, err := file.Text()
		if err != nil || file.Nested {
			return nil
		}
		h.files[file.Path] = text
	}
	layout := ecosystems.LayoutOf(a)
	var modules []string
	for _, entry := range layout.Entries {
		if entry.Phase == report.Import && entry.Code == "" && entry.Module == "" && isModule(entry.File) {
			modules = append(modules, entry.File)
		}
	}
	if len(modules) == 0 || layout.Package.Ecosystem != sample.Ecosystem {
		return nil
	}
	if h.ecosystem == report.NPM {
		modules = h.loadedFrom(modules[0], layout.Resolver)
	} else {
		slices.SortFunc(modules, artifact.ShallowFirst)
	}
	if h.entry = modules[0]; len(modules) > 1 {
		h.deep = modules[len(modules)-1]
	}
	return h
}

func isModule(file string) bool {
	return slices.Contains([]string{".py", ".js", ".cjs", ".mjs"}, path.Ext(file))
}

// relativeImport matches at the top level only, as a module that a function
// requires is not loaded on import.
var relativeImport = regexp.MustCompile(`(?m)^(?:(?:var|let|const) [^(\n]*(?:\w+\()?require\(|(?:import|export|\}) .*from )["'](\.[^"']*)["']`)

// loadedFrom returns a JavaScript module and all that it loads, nearest first.
func (h *host) loadedFrom(entry string, resolver program.Resolver) []string {
	loaded := []string{entry}
	for i := 0; i < len(loaded); i++ {
		for _, match := range relativeImport.FindAllStringSubmatch(h.files[loaded[i]], -1) {
			file, found := resolver.Resolve(loaded[i], match[1])
			if found && isModule(file) && !strings.HasSuffix(file, ".py") && !slices.Contains(loaded, file) {
				loaded = append(loaded, file)
			}
		}
	}
	return loaded
}
