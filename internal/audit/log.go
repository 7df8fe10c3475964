package audit

import (
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/guard/journal"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// FindInLog returns a result for each listed package that guard has installed on this machine, whatever has become
// of the project since, and for each part of its log that could hide one. It also counts the log's entries.
func (s Search) FindInLog(stateDir string) (results []Result, entries int) {
	// What ran is past excusing.
	machine := &Project{Config: &config.Config{}}
	found, installs := &hits{byTarget: map[string]*hit{}}, map[*hit][]report.Installation{}
	for entry, err := range journal.Read(stateDir) {
		if err != nil {
			problem := project.NewProblem(report.Corrupt, entry.File, entry.Line, "this part of guard's log cannot be read: look at it by hand")
			it := &item{project: machine, problem: &problem, uses: []report.Use{{File: entry.File, Line: entry.Line, Chain: []string{}}}}
			results = append(results, it.decide(ProblemReport(&problem), s.FailOn))
			continue
		}
		entries++
		for _, p := range entry.Installed {
			pkg := &project.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version, Origin: project.Registry, File: entry.File, Line: entry.Line, Chain: []string{}}
			for _, digits := range p.SHA256 {
				pkg.AddHashes("sha256:" + digits)
			}
			if records := s.recordsOf(pkg); records != nil {
				h := found.add(machine, pkg, records)
				h.uses, installs[h] = append(h.uses, useOf(pkg)), append(installs[h], report.Installation{Time: entry.Time, Folder: entry.Folder, Command: entry.Command})
			}
		}
	}
	for _, h := range found.list {
		result := h.decide(h.report(), s.FailOn)
		result.Project.Installs = installs[h]
		results = append(results, result)
	}
	return results, entries
}
