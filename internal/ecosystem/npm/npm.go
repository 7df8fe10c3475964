// Package npm works out what npm and Node would run of a package, and when.
package npm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/js/resolver"
	"github.com/customs/customs/report"
)

// Recognises reports whether the artifact is an npm package or holds only
// JavaScript. A Python distribution that ships a package.json does not pass.
func Recognises(a *artifact.Artifact) bool {
	var manifest, packed, javaScript, python, distribution bool
	for _, f := range a.Files {
		name := f.InstallPath()
		if f.Nested && a.Kind != artifact.Single {
			continue
		}
		top, _, _ := strings.Cut(name, "/")
		manifest = manifest || name == manifestName
		packed = packed || strings.HasSuffix("/"+name, "/package/"+manifestName)
		javaScript = javaScript || isSource(name, f) || path.Base(name) == manifestName
		python = python || slices.Contains([]string{".py", ".pyc", ".pyw", ".pth"}, artifact.Extension(name))
		distribution = distribution || strings.HasSuffix(top, ".dist-info") ||
			slices.Contains([]string{"PKG-INFO", "EGG-INFO", "setup.py", "pyproject.toml"}, top)
	}
	if manifest && (a.Root == "package" || strings.HasPrefix(a.Root, modulesFolder)) {
		return true
	}
	return !distribution && (manifest || packed || javaScript && !python)
}

// A survey is a Layout in the making.
type survey struct {
	artifact *artifact.Artifact
	layout   *ecosystem.Layout
	members  artifact.Members
	resolver *resolver.Resolver
	// checkout says that the artifact is a source tree, in which npm runs prepare.
	checkout bool
	// entered holds the entries of the layout, without spans and triggers.
	entered map[program.Entry]bool
	// targets holds the files that a manifest has given an entry.
	targets  map[*artifact.File]bool
	declared map[[2]string]bool
	// wildcardWork counts the names that were tried against a wildcard.
	wildcardWork int
	// expandedBytes counts the text that gyp variables and commands have produced.
	expandedBytes int
}

// Read returns the layout of an npm package. A folder is taken for a checkout.
func Read(a *artifact.Artifact) *ecosystem.Layout { return read(a, a.Kind == artifact.Folder) }

// ReadInstalled is Read for a folder under node_modules, whose prepare script never runs.
func ReadInstalled(a *artifact.Artifact) *ecosystem.Layout { return read(a, false) }

func read(a *artifact.Artifact, checkout bool) *ecosystem.Layout {
	s := &survey{
		artifact: a, checkout: checkout, members: artifact.MembersOf(a),
		layout:  &ecosystem.Layout{Package: report.Package{Ecosystem: report.NPM}},
		entered: map[program.Entry]bool{}, targets: map[*artifact.File]bool{}, declared: map[[2]string]bool{},
	}
	s.resolver = resolver.WithoutPackages(s.members)
	s.layout.Resolver = s.resolver
	manifests := s.findManifests()
	for _, m := range manifests {
		m.read()
	}
	if len(manifests) == 0 && a.Kind != artifact.Single {
		s.enterTarget(module, s.resolver.Path("", "."))
	}
	for _, m := range s.members {
		s.enterMember(m)
	}
	s.layout.Gaps = append(s.layout.Gaps, ecosystem.NativeGaps(a, isNative)...)
	phases := report.Phases()
	slices.SortStableFunc(s.layout.Entries, func(x, y program.Entry) int {
		return cmp.Compare(slices.Index(phases, x.Phase), slices.Index(phases, y.Phase))
	})
	return s.layout
}

func (s *survey) enter(entry program.Entry) {
	key := entry
	key.Span, key.Trigger = ir.Span{}, ""
	if !s.entered[key] {
		s.entered[key] = true
		s.layout.Entries = append(s.layout.Entries, entry)
	}
}

func (s *survey) enterCommand(phase report.Phase, file string, span ir.Span, code, trigger string) {
	if strings.TrimSpace(code) != "" {
		s.enter(program.Entry{Phase: phase, File: file, Language: ir.Shell, Code: code, Span: span, Trigger: trigger})
	}
	if cmdVariable().MatchString(code) { // on Windows, npm hands its scripts to cmd
		s.enter(program.Entry{Phase: phase, File: file, Language: ir.Batch, Code: code, Span: span, Trigger: trigger})
	}
}

var cmdVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[A-Za-z_]{2,}%`) })

func (s *survey) declare(d program.Declaration) {
	if key := [2]string{d.Operation, d.Target}; !s.declared[key] {
		s.declared[key] = true
		s.layout.Declarations = append(s.layout.Declarations, d)
	}
}

// text returns a file's content, or else leaves a gap.
func (s *survey) text(f *artifact.File) (string, bool) {
	text, err := f.Text()
	if err != nil {
		s.layout.Gaps = append(s.layout.Gaps, ecosystem.UnreadGap(f, err, true))
	}
	return text, err == nil
}

// noteUnread leaves a gap if part of a settings file could not be parsed.
func (s *survey) noteUnread(f *artifact.File, unread string) {
	if unread != "" {
		s.layout.Gaps = append(s.layout.Gaps, report.Gap{Cause: report.Limit, Blocking: true, File: f.Path, Detail: unread})
	}
}
