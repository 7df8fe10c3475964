package lockfiles

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
)

const modulesFolder = "node_modules"

var dependencyFields = []string{"dependencies", "optionalDependencies", "devDependencies", "peerDependencies"}

// dependenciesOf returns the members of every kind of dependency map in entry.
func dependenciesOf(entry *document.Node) []*document.Node {
	var all []*document.Node
	for _, field := range dependencyFields {
		all = append(all, entry.All(field)...)
	}
	return all
}

var (
	exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$`)
	// A repository has a scheme of its own, ends in .git, or is just "owner/name".
	repositoryAddress = regexp.MustCompile(`^(git[+:@]|(ssh|github|gitlab|bitbucket|gist):)|^https?://[^#]*(\.git(#|$)|#commit=)|^\w[\w.-]*/[\w.-]+(#|$)`)
	localPath         = regexp.MustCompile(`^((file|link|portal):|\.{0,2}/|~/|\.{1,2}$)|^[^:]*\.(tgz|tar|tar\.gz)$`)
)

// locate sets the origin from an address or path, and reports whether it is one.
func locate(s *project.Source, p *project.Package, address string) bool {
	switch {
	case localPath.MatchString(address):
		address, _, _ = strings.Cut(address, "#")
		p.Origin, p.Location = project.Local, s.Resolve(strings.TrimPrefix(strings.TrimPrefix(address, "link:"), "portal:"))
	case repositoryAddress.MatchString(address):
		p.Origin, p.Location = project.Repository, address
	case project.IsWebAddress(address):
		address, fragment, _ := strings.Cut(address, "#")
		if len(p.Hashes) == 0 {
			p.AddHashes(project.NormalHash("sha1:" + fragment))
		}
		p.Origin, p.Location = project.Remote, address
		// An address that names another package is the oldest trick to play on a lockfile.
		if file, _, _ := strings.Cut(project.Unescaped(address), "?"); strings.Contains(file, "/"+p.Name+"/-/") &&
			strings.HasSuffix(file, "/"+path.Base(p.Name)+"-"+p.Version+".tgz") {
			p.Origin = project.Registry
		}
	default:
		return false
	}
	return true
}

// addIntegrity keeps the hashes of the strongest algorithm, which alone the installers check.
func addIntegrity(p *project.Package, integrity string) {
	hashes := strings.Fields(integrity)
	for _, algorithm := range []string{"sha512-", "sha384-", "sha256-"} {
		if strings.Contains(integrity, algorithm) {
			hashes = slices.DeleteFunc(hashes, func(hash string) bool { return !strings.HasPrefix(hash, algorithm) })
			break
		}
	}
	p.AddHashes(hashes...)
}

// addLocked adds a package that a lockfile places at address, or on the
// registry if that is empty. It reports one that is neither.
func addLocked(s *project.Source, key string, p *project.Package, address string) *project.Node {
	if p.Name == "" || !locate(s, p, address) && (address != "" || !exactVersion.MatchString(p.Version)) {
		s.AddProblem(p.Line, key, project.NotUnderstood)
		p = nil
	}
	return s.Add(key, p)
}
