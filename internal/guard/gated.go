package guard

import (
	"context"
	"os"
	"path/filepath"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// throughGate runs a command that has no lockfile. The manager sees no cache, so it must ask the gate for every archive.
func (s *session) throughGate(ctx context.Context, w *manager.Workspace) (int, error) {
	if allowed, err := s.judgeNamed(ctx); !allowed {
		return 0, err
	}
	c, err := s.driver.RedirectLists(s.Parsed, s.named())
	if err != nil {
		return 0, err
	}
	c, toGate, err := s.pointAtGate(ctx, c, true)
	if err != nil {
		return 0, err
	}
	setups := []manager.Setup{toGate}
	if c.Mode != manager.SyncAndRun || s.driver.RunsAlone() {
		setups = append(setups, s.Uncached)
	}
	if c.Mode == manager.Run {
		setups = append(setups, s.Run)
	}
	if s.sealed() {
		setups = append(setups, s.gates.Fill(s.SealGate, "", ""))
		// A program that is run may have its own use for git.
		if !c.Runs() {
			setups = append(setups, noGit)
		}
	}
	i := s.with(setups...)
	if i.gated = true; s.FlagsFirst {
		i = i.before(c.Spelled(nil))
	} else {
		i = i.within(c)
	}
	if c.Runs() {
		return s.watch(ctx, w, i)
	}
	return s.install(w, func() (int, error) { return s.watch(ctx, w, i) })
}

// judgeNamed rules on what the command line names and no gate would deliver.
func (s *session) judgeNamed(ctx context.Context) (bool, error) {
	named := s.named()
	if err := s.driver.CheckNamed(named); err != nil {
		return false, err
	}
	return s.judge(ctx, keep(named, goesRoundGate))
}

// pointAtGate returns the command and the setup that make the manager ask the gate.
// With strict it fails if some packages would go round it.
func (s *session) pointAtGate(ctx context.Context, c *manager.Command, strict bool) (*manager.Command, manager.Setup, error) {
	if err := os.MkdirAll(filepath.Join(s.Scratch, "empty"), 0o700); err != nil {
		return nil, manager.Setup{}, err
	}
	return s.driver.PointAtGate(ctx, c, strict)
}

// reachesPastGate returns a dependency of a package that the manager would fetch from somewhere else, or "".
func reachesPastGate(r *report.Report) string {
	if r.Profile == nil {
		return ""
	}
	for _, dependency := range r.Profile.Dependencies {
		if origin := sourceOf(r.Package.Ecosystem, dependency.Spec).Origin; origin == project.Remote || origin == project.Repository {
			return project.WithoutCredentials(dependency.Spec)
		}
	}
	return ""
}
