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

// transact runs change, and puts the project's files and the trees back unless that says to keep
// them. They are put back too if guard is killed.
func (s *session) transact(w *manager.Workspace, trees []string, change func() (keep bool)) error {
	options := undo.Options{Store: filepath.Join(cmp.Or(s.StateDir, s.Scratch), "undo"), Paths: w.Files()}
	if trees != nil {
		options.Paths = slices.Concat(options.Paths, manager.Join(w.Roots, s.Records), trees)
		if s.Parsed.VerbIn(s.Emptying) && !s.Parsed.Has(s.Flags.Partial) {
			options.Emptied = trees[:1]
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

// changes returns the folders of installed packages that are to be put back with the project's files.
func (s *session) changes(w *manager.Workspace) (trees []string) {
	// A program may run for days, and is started far too often to wait for copies.
	if s.Parsed.Runs() || s.Parsed.VerbIn(s.Printing) {
		return nil
	}
	for _, tree := range s.driver.Changes(w) {
		if !slices.Contains(manager.Upward(s.Folder), tree) { // the user's own work is in that one
			trees = append(trees, tree)
		}
	}
	return trees
}

// install runs a step that installs, and undoes it after a block or a failure.
func (s *session) install(w *manager.Workspace, step func() (int, error)) (status int, err error) {
	trees := s.changes(w)
	undoErr := s.transact(w, trees, func() bool {
		status, err = step()
		// The status of a program that was run says nothing of the install.
		failed := s.ledger.blocks() || (err != nil || status != 0) && !s.Parsed.Runs()
		s.undone = failed && trees != nil
		return !failed
	})
	return status, errors.Join(err, undoErr)
}
