package audit

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"maps"
	"slices"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/git"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// searchHistory adds to found the commits that added and removed each listed package.
func (s Search) searchHistory(ctx context.Context, p *Project, found *hits) (problems []project.Problem) {
	for _, name := range p.Paths {
		note := func(blocking bool, file, detail string) {
			problems = append(problems, project.Problem{Gap: report.Gap{Cause: report.Unreadable, Blocking: blocking, File: file, Detail: detail}})
		}
		repository, err := git.Open(ctx, name)
		if err != nil {
			note(true, name, "its history was not searched: "+err.Error())
			continue
		}
		commits, err := repository.Log(ctx, name)
		if err != nil {
			note(true, name, "its history was not searched: "+err.Error())
		} else if repository.Shallow {
			note(true, name, "the clone is shallow, so only the end of its history was searched: run git fetch --unshallow")
		}
		past := &past{Search: s, repository: repository, known: map[[2]string]*snapshot{}}
		for _, commit := range commits {
			for _, file := range commit.Files {
				wanted := file == name || ecosystems.Projects().IsListing(file) && !p.Config.Excludes(file)
				if wanted && ctx.Err() == nil && !past.compare(p, commit, file, found) {
					note(false, file, "it could not be read in full at commit "+commit.Hash[:12]+": look at that one by hand")
				}
			}
		}
		repository.Close()
	}
	return problems
}

type past struct {
	Search
	repository *git.Repository
	// known holds snapshots by file and digest, as a commit's parent nearly always has one read before.
	known map[[2]string]*snapshot
}

// A snapshot is the listed packages in one file at one commit, by target.
type snapshot struct {
	listed map[string]*project.Package
	broken bool
}

func (h *past) at(hash, file string) *snapshot {
	files := h.repository.At(hash)
	content, err := fs.ReadFile(files, file)
	if err != nil {
		return &snapshot{}
	}
	digest := sha256.Sum256(content)
	key := [2]string{file, string(digest[:])}
	if h.known[key] == nil {
		inventory := ecosystems.Projects().Read(files, []string{file}, project.Options{})
		now := &snapshot{listed: map[string]*project.Package{}}
		now.broken = slices.ContainsFunc(inventory.Problems, func(p project.Problem) bool { return p.Blocking })
		for _, pkg := range inventory.Packages {
			if pkg.File == file && h.recordsOf(&pkg) != nil {
				now.listed[targetOf(&pkg)] = &pkg
			}
		}
		h.known[key] = now
	}
	return h.known[key]
}

// compare notes what a commit has that no parent has, and lacks that all have.
// It reports whether the file could be read.
func (h *past) compare(p *Project, commit git.Commit, file string, found *hits) bool {
	now := h.at(commit.Hash, file)
	all, parentsWith := map[string]*project.Package{}, map[string]int{}
	maps.Copy(all, now.listed)
	for _, parent := range commit.Parents {
		for target, pkg := range h.at(parent, file).listed {
			all[target] = pkg
			parentsWith[target]++
		}
	}
	for _, target := range slices.Sorted(maps.Keys(all)) {
		step := report.Commit{Action: "added", File: file, Hash: commit.Hash, Date: commit.Date, Subject: commit.Subject}
		if has := now.listed[target] != nil; !has && !now.broken && parentsWith[target] == len(commit.Parents) {
			step.Action = "removed"
		} else if !has || parentsWith[target] > 0 {
			continue
		}
		hit := found.add(p, all[target], h.recordsOf(all[target]))
		hit.history = append(hit.history, step)
	}
	return !now.broken
}
