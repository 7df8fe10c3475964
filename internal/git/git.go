// Package git reads a repository's past through the git program. It checks
// nothing out, and runs none of the repository's hooks or filters.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// A Repository is the one that a folder is in. It is safe for concurrent use.
type Repository struct {
	// folder is as it was given, and prefix is its path in the repository.
	folder, prefix string
	// Shallow says that the clone lacks the start of the history.
	Shallow bool

	// One process answers every question about files.
	mu        sync.Mutex
	reader    *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

// Open finds the repository of a file or folder. Close it afterwards.
func Open(ctx context.Context, name string) (*Repository, error) {
	r := &Repository{folder: filepath.ToSlash(name)}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		r.folder = path.Dir(r.folder)
	}
	answer, err := r.run(ctx, "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return nil, err
	}
	shallow, prefix, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	r.Shallow, r.prefix = shallow == "true", prefix

	r.reader = r.command(context.WithoutCancel(ctx), "cat-file", "--batch", "--follow-symlinks")
	if r.questions, err = r.reader.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := r.reader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answers = bufio.NewReader(answers)
	return r, r.reader.Start()
}

// Close ends the process that Open started.
func (r *Repository) Close() {
	_ = r.questions.Close()
	_ = r.reader.Wait() // a failure has already shown as a file that could not be read
}

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", r.folder, "-c", "core.fsmonitor=false"}, args...)...)
}

func (r *Repository) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git says of %s: %s", r.folder, bytes.TrimPrefix(first, []byte("fatal: ")))
	}
	return string(out), err
}

// Resolve returns the hash of the commit that a branch, tag or the like names.
func (r *Repository) Resolve(ctx context.Context, revision string) (string, error) {
	hash, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the repository of %s has no commit %q: check the name, and in a shallow clone fetch it first", r.folder, revision)
	}
	return strings.TrimSpace(hash), nil
}

// inside returns a path on disk as the repository names it.
func (r *Repository) inside(name string) (string, bool) {
	folder, _ := filepath.Abs(r.folder) // Rel fails too, if this does
	absolute, _ := filepath.Abs(name)
	relative, err := filepath.Rel(folder, absolute)
	name = path.Join(r.prefix, filepath.ToSlash(relative))
	return name, err == nil && name != ".." && !strings.HasPrefix(name, "../") && !strings.ContainsAny(name, "\r\n")
}

// A Commit is one step of the history.
type Commit struct {
	Hash, Date, Subject string
	Parents             []string
	// Files are those that differ from every parent's, as paths on disk.
	Files []string
}

// Log returns the commits of the current branch that touch a file or folder, oldest first.
func (r *Repository) Log(ctx context.Context, name string) ([]Commit, error) {
	target := "."
	if name = filepath.ToSlash(name); name != r.folder {
		target = path.Base(name)
	}
	const start, separator = "\x00\x00\x00", "\x00"
	out, err := r.run(ctx, "-c", "diff.relative=false", "-c", "log.follow=false", "log", "--reverse", "--topo-order", "--full-history", "--root", "-c",
		"--name-only", "--no-renames", "--no-show-signature", "-z", "--format=%x00%x00%x00%H %cI %P%n%s", "--", ":(literal)"+target)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for record := range strings.SplitSeq(out, start) {
		header, files, _ := strings.Cut(strings.TrimLeft(record, separator), separator)
		header, subject, _ := strings.Cut(header, "\n")
		fields := strings.Fields(header)
		if len(fields) < 2 {
			continue
		}
		commit := Commit{Hash: fields[0], Date: fields[1], Parents: fields[2:], Subject: subject}
		for file := range strings.SplitSeq(strings.TrimPrefix(files, "\n"), separator) {
			if file != "" {
				commit.Files = append(commit.Files, path.Join(r.folder, strings.TrimPrefix(file, r.prefix)))
			}
		}
		commits = append(commits, commit)
	}
	return commits, nil
}
