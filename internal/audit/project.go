// Package audit judges all that projects depend on: it joins the lists of
// package project, the scanner, and the exceptions of package config.
package audit

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/git"
	"github.com/customs/customs/internal/project"
)

// A Request says what to audit.
type Request struct {
	// Paths are folders to search, and files.
	Paths []string
	// Base, if set, is a git revision. Only what has changed since is judged, and
	// exceptions and installer settings are taken from there.
	Base          string
	SkipInstalled bool
	// Platform, if set, leaves out the optional packages that are only for others.
	Platform string
	// Policy, if set, is put under each project's configuration.
	Policy *config.Policy
	Getenv func(string) string
}

// A Project is the paths that share a customs.toml, and what they depend on.
type Project struct {
	Paths     []string
	Config    *config.Config
	Inventory *project.Inventory

	// base is nil unless a change is being audited.
	base   *base
	getenv func(string) string
}

// trusted returns the files that settings are taken from.
func (p *Project) trusted() fs.FS {
	if p.base != nil {
		return p.base.files
	}
	return project.Disk
}

// Projects are in the order of their first paths.
type Projects []*Project

// Open reads the projects, without the network. It fails only for a wrong
// configuration or revision: other trouble is among the inventories' problems.
// Close the result afterwards.
func Open(ctx context.Context, request Request) (projects Projects, err error) {
	for _, name := range request.Paths {
		p, err := configure(ctx, filepath.Clean(name), request)
		if err != nil {
			projects.Close()
			return nil, err
		}
		if i := slices.IndexFunc(projects, func(other *Project) bool { return other.Config.Path == p.Config.Path }); i >= 0 {
			projects[i].Paths = append(projects[i].Paths, p.Paths...)
			Projects{p}.Close()
		} else {
			projects = append(projects, p)
		}
	}
	for _, p := range projects {
		// What is installed is no part of a change.
		options := project.Options{SkipInstalled: request.SkipInstalled || p.base != nil, Skip: p.Config.Excludes}
		p.Inventory = ecosystems.Projects().Read(project.Disk, p.Paths, options)
		AddStarted(p.Inventory, project.Disk, p.Paths, options.Skip)
		p.Inventory.Packages = slices.DeleteFunc(p.Inventory.Packages, func(pkg project.Package) bool { return !pkg.IsFor(request.Platform) })
		if p.base != nil {
			p.base.inventory = ecosystems.Projects().Read(p.base.files, p.Paths, options)
			AddStarted(p.base.inventory, p.base.files, p.Paths, options.Skip)
		}
	}
	return projects, nil
}

func configure(ctx context.Context, name string, request Request) (p *Project, err error) {
	if p = (&Project{Paths: []string{name}, getenv: request.Getenv}); p.getenv == nil {
		p.getenv = os.Getenv
	}
	if request.Base != "" {
		if p.base, err = openBase(ctx, name, request.Base); err != nil {
			return nil, err
		}
	}
	if p.Config, err = config.Load(p.trusted(), folderOf(name), request.Getenv); err != nil && p.base != nil {
		p.base.repository.Close()
		return nil, fmt.Errorf("at %s, %w", request.Base, err)
	}
	if err == nil && request.Policy != nil {
		p.Config.Obey(request.Policy)
	}
	return p, err
}

func openBase(ctx context.Context, name, revision string) (*base, error) {
	repository, err := git.Open(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("--base needs a git repository: %w", err)
	}
	hash, err := repository.Resolve(ctx, revision)
	if err != nil {
		repository.Close()
		return nil, fmt.Errorf("--base: %w", err)
	}
	return &base{repository: repository, revision: revision, files: repository.At(hash)}, nil
}

func folderOf(name string) string {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return name
	}
	return filepath.Dir(name)
}

// Close ends the git processes that Open started.
func (projects Projects) Close() {
	for _, p := range projects {
		if p.base != nil {
			p.base.repository.Close()
		}
	}
}

// Pending returns what an audit would judge: all that the projects list, or what has changed.
func (projects Projects) Pending() *project.Inventory {
	all := &project.Inventory{}
	for _, p := range projects {
		pending := p.pending()
		all.Files = append(all.Files, pending.Files...)
		all.Packages = append(all.Packages, pending.Packages...)
		all.Problems = append(all.Problems, pending.Problems...)
	}
	return all
}
