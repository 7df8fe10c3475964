package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// byLockfile has the manager propose a lockfile, judges that, and only then
// writes and installs it. The manager checks each archive against the hash that was judged.
func (s *session) byLockfile(ctx context.Context, w *workspace) (status int, err error) {
	if s.Ecosystem == report.PyPI && s.command.has(s.Flags.Links) {
		return 0, errors.New("guard cannot cover --find-links in a project: name the archives as path dependencies, or serve them from an index")
	}
	current, err := take(w.files(), inPlace)
	if err != nil {
		return 0, err
	}
	proposal, said := current, ""
	lockOnly := s.command.mode == lock || s.command.has(s.Flags.LockOnly)
	rehearsed := !s.isFrozen(len(w.lockfiles(current)) > 0)
	if rehearsed {
		if allowed, err := s.judge(ctx, s.riskyToResolve(w, current)); !allowed {
			return 0, err
		}
		if proposal, said, status, err = s.rehearse(ctx, w, current); err != nil || status != 0 || s.ledger.blocks() {
			_, _ = fmt.Fprint(s.Stderr, said)
			return status, err
		}
	}
	lockfiles := w.lockfiles(proposal)
	if len(lockfiles) == 0 && !lockOnly && len(proposal.read(w.manifests()).Packages) > 0 {
		return 0, fmt.Errorf("guard needs a lockfile to tell what %s will install, and found no %s: install without a frozen flag, to have one written", s.name, s.Lockfiles[0])
	}
	if allowed, err := s.judge(ctx, proposal.read(lockfiles)); !allowed {
		return 0, err
	}
	undo := remember(w.files())
	switch {
	case s.command.has(s.Flags.Frozen) && s.command.mode != edit:
		proposal = current
	case lockOnly || !s.command.verbIn(s.Repeated):
		if err := proposal.write(); err != nil {
			return 0, errors.Join(err, undo())
		}
	}
	if rehearsed && (lockOnly || s.command.mode == edit && s.command.has(s.Flags.Frozen) && s.Ecosystem == report.PyPI) {
		_, _ = fmt.Fprint(s.Stderr, said)
		return 0, nil
	}
	status, err = s.installLocked(ctx, w, proposal)
	// The status of a program that was run says nothing of the install.
	if (err != nil || status != 0 || s.ledger.blocks()) && !s.command.runs() {
		err = errors.Join(err, undo())
	}
	return status, err
}

// isFrozen reports whether the command will leave the lockfile as it is.
func (s *session) isFrozen(locked bool) bool {
	switch c := s.command; {
	case c.mode == frozen:
		return true
	case c.mode == edit, c.mode == lock, c.has(s.Flags.Thawed), s.FrozenWhen == "never":
		return false
	case s.FrozenWhen == "ci" && s.env.get("CI") != "" && s.env.get("CI") != "false", s.FrozenWhen == "locked":
		return locked
	}
	return locked && s.command.has(s.Flags.Frozen)
}

// riskyToResolve returns what could run code as soon as the manager looks at it:
// a repository, and for Python whatever may be an sdist that no gate delivers.
func (s *session) riskyToResolve(w *workspace, current snapshot) *project.Inventory {
	lockfiles := w.lockfiles(current)
	inventory := current.read(append(join(w.roots, []string{s.manifestName()}), lockfiles...))
	named := s.named()
	inventory.Packages, inventory.Problems = append(inventory.Packages, named.Packages...), named.Problems
	return keep(inventory, func(p project.Package) bool {
		if s.Ecosystem == report.PyPI {
			return p.Origin != project.Registry
		}
		return p.Origin == project.Repository && !slices.Contains(lockfiles, absolute(p.File))
	})
}

// rehearse returns the project's files as the command would leave them, and what the
// manager said. The files on disk are as they were, and no package has run unjudged.
func (s *session) rehearse(ctx context.Context, w *workspace, current snapshot) (proposal snapshot, said string, status int, err error) {
	c, resolving := s.command, s.Rehearse
	switch {
	case c.mode == lock:
		resolving.Args = nil
	case c.mode != edit && s.Lock != nil:
		resolving.Args = nil
		c = &command{verb: s.Lock, flags: c.only(s.Flags.Resolving, s.Flags.Folder, s.Flags.Index, s.Flags.ExtraIndex, s.Flags.Target, commonSwitches)}
	case c.mode != edit:
		c = c.without(s.Flags.Frozen)
	case s.Ecosystem == report.PyPI && c.has(s.Flags.Frozen):
		resolving.Args = nil
	}
	setups := []setup{resolving}
	if c = c.without(resolving.Args); s.sealed() {
		setups = append(setups, s.SealResolve, noGit)
	}
	copies := maps.Clone(current)
	if s.MinAge > 0 || s.GatedSteps.has("resolve") {
		var toGate setup
		if c, toGate, err = s.resolveThroughGate(ctx, c, copies); err != nil {
			return nil, "", 0, err
		}
		setups = append(setups, toGate)
	}
	i, locate := s.with(setups...).within(c), inPlace
	if s.InScratch {
		if err := s.mirror().fill(copies, s.folder); err != nil {
			return nil, "", 0, fmt.Errorf("cannot copy the project's manifests to a temporary folder: %w", err)
		}
		i.folder, locate = s.mirror().path(s.folder), s.mirror().path
	}
	undo := remember(append(w.files(), join(w.roots, s.Records)...))
	var output bytes.Buffer
	status, err = s.execute(i, nil, &output, &output)
	proposal, unread := take(w.files(), locate)
	if err = cmp.Or(undo(), err, unread); err != nil {
		return nil, "", 0, err
	}
	for file, data := range proposal {
		if data != nil && status == 0 {
			text, err := s.gates.restore(ctx, string(data), !s.Lockfiles.has(filepath.Base(file)))
			if err != nil {
				return nil, "", 0, err
			}
			proposal[file] = []byte(strings.ReplaceAll(text, string(s.mirror()), ""))
		}
	}
	if status != 0 && s.sealed() && refusedByGitSeal.Match(output.Bytes()) {
		s.hint = "guard lets " + s.name + " fetch from no git repository, as it cannot judge one. To allow one, add an exception with its source to customs.toml"
	}
	said, _ = s.gates.restore(ctx, output.String(), false) // an address in a message is not worth failing for
	return proposal, said, status, nil
}

var refusedByGitSeal = regexp.MustCompile(`transport '\w+' not allowed|EALLOWGIT`)

func (s *session) mirror() mirror { return mirror(filepath.Join(s.scratch, "mirror")) }

// resolveThroughGate returns the command and the setup for that, and changes the copies to suit.
func (s *session) resolveThroughGate(ctx context.Context, c *command, copies snapshot) (*command, setup, error) {
	switch {
	case s.Gate.Args == nil && s.Gate.Env == nil:
		return nil, setup{}, fmt.Errorf("--min-age cannot cover %s, which cannot be pointed at a gate: leave it out, and use %[1]s's own setting for a release's age", s.name)
	case s.Ecosystem == report.NPM:
		s.gates.keepAddresses = s.KeepAddresses
		return s.pointAtGate(ctx, c, s.MinAge > 0)
	}
	return s.redirectUV(ctx, c, copies)
}

// installLocked runs the user's command if that only installs, and otherwise the manager's plain install.
func (s *session) installLocked(ctx context.Context, w *workspace, judged snapshot) (status int, err error) {
	c := s.command.without(s.Flags.Thawed, s.Flags.Resolving)
	if c.verbIn(s.Printing) {
		return s.start(s.with().within(c))
	}
	if c.mode == edit && !s.command.verbIn(s.Repeated) {
		c = &command{verb: s.installVerb(), flags: c.only(s.Flags.Installing, s.Flags.Folder, s.Flags.Index, s.Flags.ExtraIndex, commonSwitches)}
		for _, extra := range s.command.values(words{"--optional"}) {
			if s.isUV() {
				c.flags = append(c.flags, flag{name: "--extra", value: extra, joint: " "})
			}
		}
	}
	var setups []setup
	if !s.AllowIncomplete {
		setups = append(setups, s.SealInstall)
	}
	if s.command.mode == frozen {
		setups = append(setups, s.Frozen)
	} else if len(w.lockfiles(judged)) > 0 {
		c, setups = c.without(s.Freeze), append(setups, setup{Args: s.Freeze})
	}
	if s.GatedSteps.has("install") || s.GatedSteps.has("cooled-install") && s.MinAge > 0 && s.command.mode != frozen {
		if allowed, err := s.judgeNamed(ctx); !allowed {
			return 0, err
		}
		var toGate setup
		if c, toGate, err = s.pointAtGate(ctx, c, false); err != nil {
			return 0, err
		}
		setups = append(setups, toGate)
	}
	if status, err = s.watch(ctx, w, s.with(setups...).within(c)); err != nil {
		return status, err
	}
	// Where nothing is unpacked, as with Plug'n'Play, only the lockfile tells. A program that was run may change that.
	after, err := take(w.files(), inPlace)
	if err == nil && !s.command.runs() && !maps.EqualFunc(after, judged, bytes.Equal) {
		for _, p := range after.read(w.lockfiles(after)).Packages {
			if p.Origin == project.Registry {
				s.expect(report.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version}, p.File)
			}
		}
	}
	return status, err
}

// installVerb returns the verb that finishes an edit. After a removal it must also remove.
func (s *session) installVerb() []string {
	if s.Prune != nil && s.command.verb[0] == "remove" {
		return s.Prune
	}
	return s.Install
}
