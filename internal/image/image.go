package image

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// The content of one image that is held is bounded by maxKeptBytes, and by that part of the memory budget.
const maxKeptBytes, keptDivisor = 2 << 30, 3

// A Part is an installed package or a folder of the image's own code. Without Files, it is only a Gap.
type Part struct {
	// Place is its path in the image.
	Place string
	// Package is set if it is installed. Repackaged says that it came from another kind of registry.
	Package    report.Package
	Repackaged bool
	// Files hold the content at each path below the part's folder.
	Files map[string]string
	Gap   report.Gap
}

// Parts yields what there is to judge in each image of an artifact. It holds one image in memory at a time.
func Parts(ctx context.Context, a *artifact.Artifact) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		l := &layout{Members: artifact.MembersOf(a), seen: map[v1.Hash]bool{}}
		if err := l.findRecipes(); err != nil && !yield(Part{Gap: gapOf(err)}) {
			return
		}
		left := &budget{ctx: ctx, bytes: a.Limits().MaxBytes, files: int64(a.Limits().MaxFiles)}
		for i, r := range l.recipes {
			c := &contents{limits: a.Limits(), tree: newFolder("/"), loose: map[string]string{}}
			if err := c.read(l, r, left); err != nil {
				c.gaps = append(c.gaps, gapOf(err))
			}
			for _, part := range c.parts() {
				if len(l.recipes) > 1 && part.Files != nil {
					part.Place = fmt.Sprintf("image %d: %s", i+1, part.Place)
				}
				if !yield(part) {
					return
				}
			}
			// A layer that failed may still be counting against the budget.
			if c.failed {
				return
			}
		}
	}
}

func gapOf(err error) report.Gap {
	gap := report.Gap{Cause: report.Corrupt, Blocking: true, Detail: fmt.Sprintf("the image was not read in full (%v): save it again", err)}
	switch {
	case errors.Is(err, errLimit):
		gap.Cause, gap.Detail = report.Limit, err.Error()
	case errors.Is(err, errAmbiguous):
		gap.Cause, gap.Detail = report.Conflict, err.Error()+": do not run it"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		gap.Cause, gap.Detail = report.Interrupted, fmt.Sprintf("reading the image was interrupted (%v); scan it again with more time", err)
	}
	return gap
}

// contents are the files of one image that may be judged.
type contents struct {
	limits artifact.Limits
	command
	tree *node
	// loose holds the files that no part has taken yet.
	loose        map[string]string
	kept, passed int
	gaps         []report.Gap
	failed       bool
}

func (c *contents) read(l *layout, r recipe, left *budget) (err error) {
	defer func() { c.failed = err != nil }()
	config, err := decode[v1.ConfigFile](l, r.config)
	if err != nil {
		return err
	}
	c.command = commandOf(config.Config)
	flat, err := l.flatten(r, left)
	if err != nil {
		return err
	}
	defer io.Closer(flat).Close()
	for entries := tar.NewReader(flat); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// The library ends its tar even after a failure, which it then reports.
			_, err = io.Copy(io.Discard, flat)
			return err
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := c.add(header, entries); err != nil {
			return err
		}
	}
}

func (c *contents) add(header *tar.Header, content io.Reader) (err error) {
	name, text := path.Join("/", header.Name), ""
	switch {
	case header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeLink, name == "/":
		return nil
	case !isInstalled(name) && c.homeOf(name) == "":
		c.passed++
		return nil
	case header.Typeflag == tar.TypeLink:
		var found bool
		if text, found = c.loose[path.Join("/", header.Linkname)]; !found {
			c.gaps = append(c.gaps, report.Gap{
				Cause: report.Unreadable, Blocking: languages.All.Of(name, "") != nil, File: name,
				Detail: "it is a hard link to a file that was deleted or passed over: scan a copy of its folder",
			})
			return nil
		}
	default:
		if text, err = c.limits.Excerpt(name, header.Size, content); errors.Is(err, artifact.ErrTooLarge) {
			c.gaps = append(c.gaps, report.Gap{Cause: report.Limit, Blocking: true, File: name, Detail: err.Error()})
			return nil
		}
		most := memory.Current().Cap(maxKeptBytes, keptDivisor)
		if c.kept += len(text); int64(c.kept) > most {
			return fmt.Errorf("%w: it holds more than %d MiB of code and data, so audit a copy of its files", errLimit, most>>20)
		}
	}
	c.loose[name] = text
	c.tree.put(name, text)
	return err
}

// parts gives each file to its installed package, and the rest to their folders.
func (c *contents) parts() (parts []Part) {
	isFile := func(name string) bool { _, found := c.loose[name]; return found }
	for _, p := range ecosystems.Projects().Read(c.tree, []string{"/"}, project.Options{Skip: isFile}).Packages {
		if p.Origin != project.Installed {
			continue
		}
		part := Part{Place: p.Place(), Package: report.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version}, Repackaged: p.Repackaged, Files: map[string]string{}}
		for _, name := range p.InstalledFiles(c.tree) {
			part.Files[name] = c.loose[path.Join(p.Location, name)]
			delete(c.loose, path.Join(p.Location, name))
		}
		parts = append(parts, part)
	}
	parts = append(parts, c.ownCode()...)
	if c.passed > 0 {
		c.gaps = append(c.gaps, report.Gap{
			Cause: report.Unsupported, Detail: fmt.Sprintf("%d of its files are data, programs or part of the base system, and were not read", c.passed),
		})
	}
	for _, gap := range c.gaps {
		parts = append(parts, Part{Gap: gap})
	}
	return parts
}

// ownCode makes a part of each outermost folder with a manifest, and of each other home that has source or archives.
func (c *contents) ownCode() (parts []Part) {
	hasManifest := map[string]bool{}
	for name := range c.loose {
		if folder, found := artifact.ManifestFolder(name); found && !isInstalled(name) {
			hasManifest[path.Clean(folder)] = true
		}
	}
	folders, hasCode := map[string]map[string]string{}, map[string]bool{}
	for name, text := range c.loose {
		home := c.homeOf(name)
		if home == "" || path.Base(path.Dir(name)) == "__pycache__" {
			c.passed++
			continue
		}
		outermost := ""
		for folder := path.Dir(name); len(folder) >= len(home) && folder != "/"; folder = path.Dir(folder) {
			if hasManifest[folder] {
				outermost = folder
			}
		}
		if home = cmp.Or(outermost, home); folders[home] == nil {
			folders[home] = map[string]string{}
		}
		folders[home][strings.TrimPrefix(name[len(home):], "/")] = text
		hasCode[home] = hasCode[home] || hasManifest[home] || languages.All.Of(name, text[:min(len(text), artifact.HeadSize)]) != nil || artifact.NamedLikePackage(name)
	}
	for _, home := range slices.Sorted(maps.Keys(folders)) {
		if hasCode[home] {
			parts = append(parts, Part{Place: home, Files: folders[home]})
		} else {
			c.passed += len(folders[home])
		}
	}
	return parts
}
