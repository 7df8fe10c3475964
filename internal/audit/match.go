package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Search looks for the packages of a pasted list. It judges no code, and uses no network.
type Search struct {
	List *advisory.List
	// History also looks through the git history, for what was there and has gone.
	History bool
	FailOn  report.Verdict
}

// A hit is a listed package, with the places that have it and had it.
type hit struct {
	*item
	records []string
	// file is the installed file whose hash is listed, if that is how it was found.
	file    string
	history []report.Commit
}

type hits struct {
	list     []*hit
	byTarget map[string]*hit
}

func (h *hits) add(p *Project, pkg *project.Package, records []string) *hit {
	target := targetOf(pkg)
	if h.byTarget[target] == nil {
		h.byTarget[target] = &hit{item: &item{project: p, pkg: pkg}, records: records}
		h.list = append(h.list, h.byTarget[target])
	}
	return h.byTarget[target]
}

// Find returns a result for each listed package in the projects, and for all that could hide one.
func (s Search) Find(ctx context.Context, projects Projects) []Result {
	var results []Result
	for _, p := range projects {
		found := &hits{byTarget: map[string]*hit{}}
		problems := slices.Clone(p.Inventory.Problems)
		for i := range p.Inventory.Packages {
			pkg := &p.Inventory.Packages[i]
			records, file := s.recordsOf(pkg), ""
			if records == nil && ctx.Err() == nil {
				var unread []project.Problem
				records, file, unread = s.recordsOfFiles(pkg)
				problems = append(problems, unread...)
			}
			if records != nil && file == "" && s.mayBeNamesake(pkg) {
				r := gapReport(pkg, report.Unsupported, "the list has a public package of this name and version, and this one comes from "+
					cmp.Or(project.WithoutCredentials(pkg.Location), "elsewhere")+": check that it is not the same code")
				r.Signals = namesakeSignals(records)
				results = append(results, (&item{project: p, pkg: pkg, uses: []report.Use{useOf(pkg)}}).decide(r, s.FailOn))
			} else if records != nil {
				h := found.add(p, pkg, records)
				h.uses, h.file = append(h.uses, useOf(pkg)), file
			} else if version := s.versionInRange(pkg); version != "" {
				it := &item{project: p, pkg: pkg, uses: []report.Use{useOf(pkg)}}
				results = append(results, it.decide(gapReport(pkg, report.Unlocked,
					"no version is pinned, and the range admits the listed "+version+": search the lockfile or the installed tree"), s.FailOn))
			}
		}
		if s.History {
			problems = append(problems, s.searchHistory(ctx, p, found)...)
		}
		plan := &Plan{}
		plan.add(p, &project.Inventory{Problems: problems})
		for _, it := range plan.items {
			results = append(results, it.decide(ProblemReport(it.problem), s.FailOn))
		}
		for _, h := range found.list {
			result := h.decide(h.report(), s.FailOn)
			result.Project.History = h.history
			results = append(results, result)
		}
	}
	return results
}

func subjectOf(pkg *project.Package) advisory.Subject {
	subject := advisory.Subject{Package: report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version}}
	for _, hash := range pkg.Hashes {
		subject.Hashes = append(subject.Hashes, release.Hash(hash))
	}
	return subject
}

// recordsOf returns the lines of the list that name a package or one of its hashes.
func (s Search) recordsOf(pkg *project.Package) []string {
	subject := subjectOf(pkg)
	matches := s.List.Match(subject)
	// A package can call itself anything, and an address in a lockfile can lead to another.
	if name, version := pkg.NameInLocation(); name != "" && name != pkg.Name || version != "" {
		subject.Name = name
		if version != "" {
			subject.Version = version
		}
		matches = append(matches, s.List.Match(subject)...)
	}
	return idsOf(matches)
}

// mayBeNamesake reports whether a package that is listed by its name alone came from no registry.
func (s Search) mayBeNamesake(pkg *project.Package) bool {
	return (pkg.Origin == project.Repository || pkg.Repackaged) && s.List.Match(advisory.Subject{Hashes: subjectOf(pkg).Hashes}) == nil
}

func namesakeSignals(records []string) (signals []report.Signal) {
	for _, id := range records {
		signals = append(signals, report.Signal{Kind: report.Namesake, Detail: id + " lists the public package of this name as malware. Make sure that this one came from elsewhere."})
	}
	return signals
}

func idsOf(matches []advisory.Match) []string {
	var ids []string
	for _, match := range matches {
		if !slices.Contains(ids, match.ID) {
			ids = append(ids, match.ID)
		}
	}
	return ids
}

// recordsOfFiles hashes what is on disk, as write-ups give the hash of a payload more often than of an archive.
func (s Search) recordsOfFiles(pkg *project.Package) (records []string, file string, unread []project.Problem) {
	if pkg.Origin != project.Installed && pkg.Origin != project.Local {
		return nil, "", nil
	}
	byAlgorithm := map[string]release.Hash{}
	for _, record := range s.List.Records {
		if record.Hash != "" {
			byAlgorithm[record.Hash.Algorithm()] = record.Hash
		}
	}
	if len(byAlgorithm) == 0 {
		return nil, "", nil
	}
	files := []string{""}
	if info, err := os.Stat(pkg.Location); err == nil && info.IsDir() {
		files = pkg.InstalledFiles(project.Disk)
	}
	for _, file := range files {
		hashes, err := hashFile(path.Join(pkg.Location, file), byAlgorithm)
		if err != nil {
			unread = append(unread, project.Problem{Gap: report.Gap{Cause: report.Unreadable, Blocking: true, File: path.Join(pkg.Location, file), Detail: err.Error()}})
		} else if records := idsOf(s.List.Match(advisory.Subject{Hashes: hashes})); records != nil {
			return records, file, unread
		}
	}
	return nil, "", unread
}

// hashFile returns a hash of each algorithm that there is an example of.
func hashFile(name string, examples map[string]release.Hash) ([]release.Hash, error) {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer io.Closer(file).Close()
	var verifiers []*release.Verifier
	var writers []io.Writer
	for _, example := range examples {
		verifier := release.NewVerifier([]release.Hash{example})
		verifiers, writers = append(verifiers, verifier), append(writers, verifier)
	}
	_, err = io.Copy(io.MultiWriter(writers...), file)
	var hashes []release.Hash
	for _, verifier := range verifiers {
		hashes = append(hashes, verifier.Sum())
	}
	return hashes, err
}

// versionInRange returns a listed version that a package without a pin could come to, or "".
func (s Search) versionInRange(pkg *project.Package) string {
	if pkg.Origin != project.Registry || pkg.Version != "" {
		return ""
	}
	naming := ecosystems.Naming(pkg.Ecosystem)
	for _, record := range s.List.Records {
		if record.Ecosystem != "" && record.Ecosystem != pkg.Ecosystem || naming.Normalise(record.Name) != naming.Normalise(pkg.Name) {
			continue
		}
		if record.Versions == nil {
			return strings.Join(record.Range, " ")
		}
		for _, version := range record.Versions {
			if pkg.Range == "" || pkg.Range == "latest" || naming.Satisfies(version, pkg.Range) {
				return version
			}
		}
	}
	return ""
}

func (h *hit) report() *report.Report {
	message := "It is listed as malware in " + strings.Join(h.records, ", ") + "."
	if h.file != "" {
		message = fmt.Sprintf("The hash of its file %s is listed as malware in %s.", h.file, strings.Join(h.records, ", "))
	}
	r := listedReport(targetOf(h.pkg), subjectOf(h.pkg).Package, message, true)
	if r.Findings[0].File = h.file; h.uses == nil {
		r.Summary += " The project no longer has it, but it ran wherever those commits were installed."
	}
	return r
}
