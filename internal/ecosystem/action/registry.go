package action

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// addressVariable names the server that has the repositories. No address is built in.
const addressVariable = "CUSTOMS_ACTIONS_URL"

// protocol asks git's own protocol what a tag stands for, and then fetches that commit's archive.
var protocol = &registry.Protocol{
	Naming: names, ReadSettings: readSettings, Resolve: resolve,
	Installers: "program", Flag: addressVariable,
}

func readSettings(options registry.Options) (settings *registry.Settings, err error) {
	settings = registry.NewSettings(options.Getenv)
	if address := options.Getenv(addressVariable); address != "" {
		if settings.Registry, err = settings.AddAddress(address); err != nil {
			return nil, fmt.Errorf("%s: %w", addressVariable, err)
		}
	}
	return settings, nil
}

func isCommit(version string) bool {
	const digits = 40
	return len(version) == digits && strings.Trim(version, "0123456789abcdef") == ""
}

func resolve(ctx context.Context, c *registry.Client, servers []string, name, wanted string) (*registry.Listing, error) {
	commit := wanted
	if !isCommit(wanted) {
		body, _, err := c.Document(ctx, report.Action, servers[0]+name+".git/info/refs?service=git-upload-pack", "*/*")
		if err != nil {
			return nil, err
		}
		if commit = commitOf(string(body), wanted); commit == "" {
			return nil, fmt.Errorf("%s lists no tag or branch %q of %s: check it, and %s", registry.Redact(servers[0]), wanted, name, addressVariable)
		}
	}
	return &registry.Listing{
		Version: cmp.Or(wanted, commit),
		Files:   []registry.File{{Name: registry.SafeName(path.Base(name) + "-" + commit + ".tar.gz"), URL: servers[0] + name + "/archive/" + commit + ".tar.gz"}},
		Release: report.Release{Registry: registry.FolderAddress(servers[0]), Commit: commit},
	}, nil
}

// commitOf reads git's list of references, in which a commit comes just before each name.
// A tag goes before a branch, and an annotated tag is listed again with its commit.
func commitOf(references, wanted string) string {
	commits := map[string]string{}
	for line := range strings.Lines(references) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "\x00")
		if fields := strings.Fields(line); len(fields) == 2 {
			if commit := fields[0][max(0, len(fields[0])-40):]; isCommit(commit) {
				commits[fields[1]] = commit
			}
		}
	}
	if wanted == "" {
		return commits["HEAD"]
	}
	return cmp.Or(commits["refs/tags/"+wanted+"^{}"], commits["refs/tags/"+wanted], commits["refs/heads/"+wanted], commits[wanted])
}

// dependencies are the Actions that its composite steps use.
func dependencies(a *artifact.Artifact) (all []report.Dependency, _ *registry.Manifest) {
	for _, f := range a.Files {
		if !trigger.IsAction(f.Path) || f.Nested || strings.HasPrefix(f.Path, ".github/") || strings.Contains(f.Path, "node_modules/") {
			continue
		}
		text, _ := f.Text() // the layout reports a file that is unread
		for _, use := range trigger.UsesOf(f.Path, text) {
			all = append(all, report.Dependency{Name: names.Normalise(use.Name), Spec: use.Version})
		}
	}
	return all, nil
}
