package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// byLockfile has the manager propose a lockfile, judges that, and only then
// writes and installs it. The manager checks each archive against the hash that was judged.
func (s *session) byLockfile(ctx context.Context, w *manager.Workspace) (status int, err error) {
	if s.Parsed.Has(s.Flags.Links) {
		return 0, errors.New("guard cannot cover --find-links in a project: name the archives as path dependencies, or serve them from an index")
	}
	current, err := manager.Take(w.Files(), manager.InPlace)
	if err != nil {
		return 0, err
	}
	proposal, said := current, ""
	lockOnly := s.Parsed.Mode == manager.Lock || s.Parsed.Has(s.Flags.LockOnly)
	rehearsed := !s.isFrozen(len(w.LockfilesIn(current)) > 0)
	if rehearsed {
		if allowed, err := s.judge(ctx, s.riskyToResolve(w, current)); !allowed {
			return 0, err
		}
		inCopy := s.KeepsPaths || runtime.GOOS != "windows" && !hasLocal(s.named()) && !hasLocal(inventoryOf(current, w.Files()))
		proposal, said, status, err = s.rehearse(ctx, w, current, inCopy)
		if err == nil && status == 0 && inCopy && !s.KeepsPaths && hasLocal(inventoryOf(proposal, w.LockfilesIn(proposal))) {
			proposal, said, status, err = s.rehearse(ctx, w, current, false)
		}
		if err != nil || status != 0 || s.ledger.blocks() {
			_, _ = fmt.Fprint(s.Stderr, said)
			return status, err
		}
	}
	lockfiles := w.LockfilesIn(proposal)
	if len(lockfiles) == 0 && !lockOnly && len(inventoryOf(proposal, w.ManifestFiles()).Packages) > 0 {
		return 0, fmt.Errorf("guard needs a lockfile to tell what %s will install, and found no %s: install without a frozen flag, to have one written", s.Name, s.Lockfiles[0])
	}
	if allowed, err := s.judge(ctx, inventoryOf(proposal, lockfiles)); !allowed {
		return 0, err
	}
	write := proposal.Write
	switch {
	case s.Parsed.Has(s.Flags.Frozen) && s.Parsed.Mode != manager.Edit:
		proposal, write = current, func() error { return nil }
	case !lockOnly && s.Parsed.VerbIn(s.Repeated):
		// One that can be held to a lockfile is given the one that was judged.
		locked := manager.Snapshot{}
		for _, file := range lockfiles {
			if s.Freeze != nil {
				locked[file] = proposal[file]
			}
		}
		write = locked.Write
	}
	if rehearsed && (lockOnly || s.Parsed.Mode == manager.Edit && s.Parsed.Has(s.Flags.Frozen) && s.FrozenEditSkipsLock) {
		if err := write(); err != nil {
			return 0, errors.Join(err, current.Write())
		}
		_, _ = fmt.Fprint(s.Stderr, said)
		return 0, nil
	}
	return s.install(w, func() (int, error) {
		if err := write(); err != nil {
			return 0, err
		}
		return s.installLocked(ctx, w, proposal)
	})
}

// isFrozen reports whether the command will leave the lockfile as it is.
func (s *session) isFrozen(locked bool) bool {
	switch c := s.Parsed; {
	case c.Mode == manager.Frozen:
		return true
	case c.Mode == manager.Edit, c.Mode == manager.Lock, c.Has(s.Flags.Thawed), s.FrozenWhen == "never":
		return false
	case s.FrozenWhen == "ci" && s.Env.Get("CI") != "" && s.Env.Get("CI") != "false", s.FrozenWhen == "locked":
		return locked
	}
	return locked && s.Parsed.Has(s.Flags.Frozen)
}

// riskyToResolve returns what could run code as soon as the manager looks at it:
// a repository, and where it builds to resolve, whatever no gate delivers.
func (s *session) riskyToResolve(w *manager.Workspace, current manager.Snapshot) *project.Inventory {
	lockfiles := w.LockfilesIn(current)
	inventory := inventoryOf(current, append(manager.Join(w.Roots, []string{s.Manifest}), lockfiles...))
	named := s.named()
	inventory.Packages, inventory.Problems = append(inventory.Packages, named.Packages...), named.Problems
	return keep(inventory, func(p project.Package) bool {
		if s.BuildsToResolve {
			return p.Origin != project.Registry
		}
		return p.Origin == project.Repository && !slices.Contains(lockfiles, manager.Absolute(p.File))
	})
}

// rehearse returns the project's files as the command would leave them, and what the
// manager said. The files on disk are as they were, and no package has run unjudged.
// A copy of the project is made of links, which not every user of Windows may make.
func (s *session) rehearse(ctx context.Context, w *manager.Workspace, current manager.Snapshot, inCopy bool) (proposal manager.Snapshot, said string, status int, err error) {
	c, resolving := s.Parsed, s.Rehearse
	switch {
	case c.Mode == manager.Lock:
		resolving.Args = nil
	case c.Mode != manager.Edit && s.Lock != nil:
		resolving.Args = nil
		c = &manager.Command{Verb: s.Lock, Flags: c.Only(s.Flags.Resolving, s.Flags.Folder, s.Flags.Index, s.Flags.ExtraIndex, s.Flags.Target, manager.CommonSwitches)}
	case c.Mode != manager.Edit:
		c = c.Without(s.Flags.Frozen)
	case s.FrozenEditSkipsLock && c.Has(s.Flags.Frozen):
		resolving.Args = nil
	}
	setups := []manager.Setup{resolving}
	if c = c.Without(resolving.Args); s.sealed() {
		setups = append(setups, s.SealResolve, noGit)
	}
	copies := maps.Clone(current)
	if s.MinAge > 0 || s.GatedSteps.Has("resolve") {
		var toGate manager.Setup
		if c, toGate, err = s.resolveThroughGate(ctx, c, copies); err != nil {
			return nil, "", 0, err
		}
		setups = append(setups, toGate)
	}
	var output bytes.Buffer
	if inCopy {
		records, _ := manager.Take(manager.Join(w.Roots, s.Records), manager.InPlace) // a folder among them is linked
		maps.Copy(copies, records)
		folder := s.Mirror().Path(s.Folder)
		if err := s.Mirror().Fill(copies, s.Folder); err != nil {
			return nil, "", 0, fmt.Errorf("cannot copy the project's manifests to a temporary folder: %w", err)
		}
		i := s.with(setups...).within(c.Mapped(func(string) string { return folder }, s.Flags.Folder))
		i.folder = folder
		if status, err = s.execute(i, nil, &output, &output); err == nil {
			proposal, err = manager.Take(w.Files(), s.Mirror().Path)
		}
	} else {
		undoErr := s.transact(w, s.changes(w), func() bool {
			if status, err = s.execute(s.with(setups...).within(c), nil, &output, &output); err == nil {
				proposal, err = manager.Take(w.Files(), manager.InPlace)
			}
			return false
		})
		err = errors.Join(err, undoErr)
	}
	if err != nil {
		return nil, "", 0, err
	}
	for file, data := range proposal {
		if data != nil && status == 0 {
			text, err := s.gates.restore(ctx, string(data), !s.Lockfiles.Has(filepath.Base(file)))
			if err != nil {
				return nil, "", 0, err
			}
			proposal[file] = []byte(strings.ReplaceAll(text, string(s.Mirror()), ""))
		}
	}
	if status != 0 && s.sealed() && refusedByGitSeal.Match(output.Bytes()) {
		s.hint = "guard lets " + s.Name + " fetch from no git repository, as it cannot judge one. To allow one, add an exception with its source to customs.toml"
	}
	said, _ = s.gates.restore(ctx, output.String(), false) // an address in a message is not worth failing for
	return proposal, strings.ReplaceAll(said, string(s.Mirror()), ""), status, nil
}

// hasLocal reports whether there is a dependency on this machine. Most managers would write the way to it from a copy of the project into the lockfile.
func hasLocal(inventory *project.Inventory) bool {
	return slices.ContainsFunc(inventory.Packages, func(p project.Package) bool { return p.Origin == project.Local })
}

var refusedByGitSeal = regexp.MustCompile(`transport '\w+' not allowed|EALLOWGIT`)

// resolveThroughGate returns the command and the setup for that, and changes the copies to suit.
func (s *session) resolveThroughGate(ctx context.Context, c *manager.Command, copies manager.Snapshot) (*manager.Command, manager.Setup, error) {
	if s.Gate.Args == nil && s.Gate.Env == nil {
		return nil, manager.Setup{}, fmt.Errorf("--min-age cannot cover %s, which cannot be pointed at a gate: leave it out, and use %[1]s's own setting for a release's age, or under a policy install only from the lockfile", s.Name)
	}
	s.gates.keepAddresses = s.KeepAddresses
	return s.driver.ResolveThroughGate(ctx, c, copies, s.MinAge > 0)
}

// installLocked runs the user's command if that only installs, and otherwise the manager's plain install.
func (s *session) installLocked(ctx context.Context, w *manager.Workspace, judged manager.Snapshot) (status int, err error) {
	c := s.Parsed.Without(s.Flags.Thawed, s.Flags.Resolving)
	if c.VerbIn(s.Printing) {
		return s.start(s.with().within(c))
	}
	if c.Mode == manager.Edit && !s.Parsed.VerbIn(s.Repeated) {
		c = &manager.Command{Verb: s.installVerb(), Flags: c.Only(s.Flags.Installing, s.Flags.Folder, s.Flags.Index, s.Flags.ExtraIndex, manager.CommonSwitches)}
		for _, f := range s.Parsed.Flags {
			if name := s.InstallFlags[f.Name]; name != "" && f.Value != "false" {
				c.Flags = append(c.Flags, manager.Flag{Name: name, Value: f.Value, Joint: " "})
			}
		}
	}
	var setups []manager.Setup
	if !s.AllowIncomplete {
		setups = append(setups, s.SealInstall)
	}
	if s.Parsed.Mode == manager.Frozen {
		setups = append(setups, s.Frozen)
	} else if len(w.LockfilesIn(judged)) > 0 {
		c, setups = c.Without(s.Freeze), append(setups, manager.Setup{Args: s.Freeze})
	}
	if s.GatedSteps.Has("install") || s.GatedSteps.Has("cooled-install") && s.MinAge > 0 && s.Parsed.Mode != manager.Frozen {
		if allowed, err := s.judgeNamed(ctx); !allowed {
			return 0, err
		}
		var toGate manager.Setup
		if c, toGate, err = s.pointAtGate(ctx, c, false); err != nil {
			return 0, err
		}
		setups = append(setups, toGate, s.GateInstall)
	}
	if status, err = s.watch(ctx, w, s.with(setups...).within(c)); err != nil {
		return status, err
	}
	// Where nothing is unpacked, as with Plug'n'Play, only the lockfile tells. A program that was run may change that.
	after, err := manager.Take(w.Files(), manager.InPlace)
	if err == nil && !s.Parsed.Runs() && !maps.EqualFunc(after, judged, bytes.Equal) {
		for _, p := range inventoryOf(after, w.LockfilesIn(after)).Packages {
			if p.Origin == project.Registry {
				s.expect(report.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version}, p.File)
			}
		}
	}
	return status, err
}

// installVerb returns the verb that finishes an edit. After a removal it must also remove.
func (s *session) installVerb() []string {
	if s.Prune != nil && s.Parsed.Verb[0] == "remove" {
		return s.Prune
	}
	return s.Install
}
