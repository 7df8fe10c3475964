// Package payload tells which flagged packages are copies of one another, so
// that one decision can cover them. It errs towards keeping them apart.
package payload

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/source"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// Of digests all of a flagged package's files, apart from its own name and version.
// A report quotes too little to go by: the same hook can start any script, and that
// can run any file, a README too. The result is empty unless every file could be read.
func Of(ctx context.Context, r *report.Report, archives []store.Archive) string {
	parts := conduct(r)
	if parts == nil || len(r.Artifacts) == 0 {
		return ""
	}
	own := ownWords(r.Package)
	for _, judged := range r.Artifacts {
		i := slices.IndexFunc(archives, func(a store.Archive) bool { return a.Name == judged.Name })
		if i < 0 {
			return ""
		}
		files, done := source.Open(ctx, archives[i].Name, archives[i].Content)
		digests, whole := digestFiles(files, own)
		done()
		if !whole || files.SHA256 != judged.SHA256 {
			return ""
		}
		parts = append(parts, digests...)
	}
	slices.Sort(parts)
	return digest(strings.Join(parts, "\x00"))
}

// conduct lists what the analysis found, or nothing if that was not weighty. It keeps apart
// packages whose code differs only by their names, where that gives it another meaning.
func conduct(r *report.Report) []string {
	if !slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Rule != report.AdvisoryRule && f.Scores.Malware >= report.SuspiciousFrom
	}) {
		return nil
	}
	parts := append(escape.Hosts(r), string(r.Verdict))
	for _, f := range r.Findings {
		parts = append(parts, f.Rule+" "+string(f.Phase))
	}
	for _, c := range r.Capabilities {
		parts = append(parts, c.Name+" "+string(c.Phase))
	}
	if r.Profile != nil {
		for _, d := range r.Profile.Dependencies {
			parts = append(parts, d.Name+" "+d.Spec)
		}
	}
	return parts
}

// ownWords returns a function that blanks a package's name and version where they stand as words.
func ownWords(p report.Package) func(string) string {
	name := strings.ReplaceAll(regexp.QuoteMeta(release.Fold(strings.TrimPrefix(p.Name, "@"))), "-", "[-_.]+")
	pattern, err := regexp.Compile(`(?i)\b(` + name + `)\b|\b` + regexp.QuoteMeta(p.Version) + `\b`)
	// A version such as 1 would match by chance.
	if err != nil || name == "" || !strings.Contains(p.Version, ".") {
		return func(text string) string { return text }
	}
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, "\x00own\x00") }
}

// digestFiles returns false if some of the archive went unread.
func digestFiles(files *artifact.Artifact, own func(string) string) (digests []string, whole bool) {
	if slices.ContainsFunc(files.Gaps, func(gap report.Gap) bool { return gap.Blocking }) {
		return nil, false
	}
	for _, link := range files.Links {
		digests = append(digests, own(link.Path+" -> "+link.Target))
	}
	// Only small files are searched for the name: they are where it is written, and it is slow.
	const maxBlanked = 256 << 10
	for _, file := range files.Files {
		text, err := file.Text()
		if err != nil {
			return nil, false
		}
		if len(text) <= maxBlanked {
			text = own(withoutChecksums(text, files))
		}
		digests = append(digests, own(file.Path)+" "+digest(text))
	}
	return digests, true
}

// withoutChecksums shortens the lines of a list of the package's own files, as
// path,sha256=HASH,SIZE, to the path. The rest changes with the name in those files.
func withoutChecksums(text string, files *artifact.Artifact) string {
	const separator = ",sha256="
	if !strings.Contains(text, separator) {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if name, rest, found := strings.Cut(line, separator); found && isChecksumOf(files.File(name), strings.TrimSpace(rest)) {
			line = name + "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func isChecksumOf(file *artifact.File, hashAndSize string) bool {
	if file == nil {
		return false
	}
	text, err := file.Text()
	sum := sha256.Sum256([]byte(text))
	return err == nil && hashAndSize == fmt.Sprint(base64.RawURLEncoding.EncodeToString(sum[:]), ",", len(text))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
