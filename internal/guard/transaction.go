package guard

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/guard/undo"
)

// UndoFlag is the flag of the guard command that restores the project which a killed one left.
const UndoFlag = "undo"

// Undo restores the project from the copies in a folder.
func Undo(folder string) error {
	point, err := undo.Open(folder)
	if err != nil {
		return err
	}
	return point.Restore()
}

// transact runs change, and puts the project's files and installed packages back unless that says to keep
// them. They are put back too if guard is killed.
func (s *session) transact(w *manager.Workspace, change func() (keep bool)) error {
	options := undo.Options{Store: filepath.Join(cmp.Or(s.StateDir, s.Scratch), "undo"), Paths: w.Files()}
	// A program may run for days, and is started far too often to wait for copies.
	if !s.Parsed.Runs() {
		trees := slices.DeleteFunc(s.driver.Changes(w), func(tree string) bool { return slices.Contains(manager.Upward(s.Folder), tree) })
		options.Paths = slices.Concat(options.Paths, manager.Join(w.Roots, s.Records), trees)
		if s.Parsed.VerbIn(s.Emptying) && !s.Parsed.Has(s.Flags.Partial) {
			options.Emptied = trees[:min(1, len(trees))]
		}
	}
	point, err := undo.Keep(options)
	if err != nil {
		return fmt.Errorf("cannot keep a copy of the project to go back to (%w): make room in %s, or mend its permissions", err, options.Store)
	}
	stop := func() {}
	if s.Self != nil && !s.Parsed.Runs() {
		s.lifeline, stop = point.Watch(append(slices.Clone(s.Self[:2]), "--"+UndoFlag), s.Stderr)
	}
	defer func() { s.lifeline = nil; stop() }()
	if change() {
		point.Drop()
		return nil
	}
	return point.Restore()
}

// install runs a step that installs, and undoes it after a block or a failure.
func (s *session) install(w *manager.Workspace, step func() (int, error)) (status int, err error) {
	undoErr := s.transact(w, func() bool {
		status, err = step()
		// The status of a program that was run says nothing of the install.
		s.undone = s.ledger.blocks() || (err != nil || status != 0) && !s.Parsed.Runs()
		return !s.undone
	})
	return status, errors.Join(err, undoErr)
}
