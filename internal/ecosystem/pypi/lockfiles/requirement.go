package lockfiles

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
)

var (
	// requirementStart is PEP 508's name and extras.
	requirementStart = regexp.MustCompile(`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[[\w\s.,-]*\])?\s*`)
	versionClause    = regexp.MustCompile(`^(===|==|~=|!=|<=|>=|<|>)([\w.*+!-]+)$`)
	splitVersion     = regexp.MustCompile(`[\w.*+-]\s+[\w.*+-]`)
	pythonRepository = regexp.MustCompile(`^(git|hg|svn|bzr)(\+\w+:|://|\+git@)`)
	pythonArchive    = regexp.MustCompile(`(?i)\.(whl|zip|egg|tar|tgz|tbz|txz|tar\.(gz|bz2|xz))$`)
	archiveName      = regexp.MustCompile(`^(.+?)-(\d[^-]*)(-.*)?$`)
	trailingExtras   = regexp.MustCompile(`\[[\w\s.,-]*\]$`)
	// markerAfterAddress needs the space, as an address may hold a semicolon.
	markerAfterAddress = regexp.MustCompile(`\s;|;\s`)
)

// A requirement is a PEP 508 line, or one of the paths and addresses that pip also takes.
type requirement struct {
	*project.Package
	// conditional says that it has a marker. It is listed anyway: some machine installs it.
	conditional bool
}

// parseRequirement reports false for what pip would refuse.
func parseRequirement(s *project.Source, text string, line int) (requirement, bool) {
	r := requirement{Package: s.NewPackage("", line)}
	text = strings.TrimSpace(text)
	start := requirementStart.FindStringSubmatch(text)
	beforeMarker, _, conditional := strings.Cut(text, ";")
	address := text
	switch {
	case start != nil && strings.HasPrefix(text[len(start[0]):], "@"):
		r.Name, address = naming.Normalise(start[1]), text[len(start[0])+1:]
	case strings.ContainsAny(beforeMarker, `/\`) || strings.HasPrefix(text, ".") || strings.HasPrefix(text, "file:") || pythonArchive.MatchString(strings.TrimSpace(beforeMarker)):
		if !strings.Contains(beforeMarker, "://") {
			address = beforeMarker
		}
	case start == nil:
		return r, false
	default:
		r.Name, r.conditional = naming.Normalise(start[1]), conditional
		return r, constrain(r.Package, beforeMarker[len(start[0]):])
	}
	parts := markerAfterAddress.Split(address, 2)
	r.conditional = conditional
	address = strings.TrimSpace(parts[0])
	locate(s, r.Package, address)
	return r, address != ""
}

// constrain adds version clauses, and reports whether they are well formed.
func constrain(p *project.Package, clauses string) bool {
	if splitVersion.MatchString(clauses) {
		return false
	}
	clauses = strings.Join(strings.Fields(clauses), "")
	if strings.HasPrefix(clauses, "(") && strings.HasSuffix(clauses, ")") {
		clauses = clauses[1 : len(clauses)-1]
	}
	for clause := range strings.SplitSeq(clauses, ",") {
		switch parts := versionClause.FindStringSubmatch(clause); {
		case clause == "" || p.Version != "" && parts != nil:
		case parts == nil:
			return false
		case strings.HasPrefix(parts[1], "==") && !strings.Contains(parts[2], "*"):
			p.Version, p.Range = strings.TrimPrefix(strings.ToLower(parts[2]), "v"), ""
		default:
			p.Range = strings.TrimPrefix(p.Range+","+clause, ",")
		}
	}
	return true
}

// locate sets the origin from an address or path, and what that tells of name, version and hash.
func locate(s *project.Source, p *project.Package, address string) {
	plain, fragment, _ := strings.Cut(address, "#")
	fields, _ := url.ParseQuery(fragment) // what could be parsed is enough
	if egg := requirementStart.FindStringSubmatch(fields.Get("egg")); egg != nil && p.Name == "" {
		p.Name = naming.Normalise(egg[1])
	}
	for key := range fields {
		p.AddHashes(project.NormalHash(key + ":" + fields.Get(key)))
	}
	switch {
	case pythonRepository.MatchString(address):
		p.Origin, p.Location = project.Repository, address
		return
	case project.IsWebAddress(plain):
		p.Origin, p.Location = project.Remote, plain
	default:
		plain = strings.Replace(plain, "file:///${PROJECT_ROOT}", ".", 1)
		p.Origin, p.Location = project.Local, s.Resolve(trailingExtras.ReplaceAllString(plain, ""))
	}
	file, _, _ := strings.Cut(p.Location, "?")
	if file = project.Unescaped(path.Base(file)); pythonArchive.MatchString(file) {
		parts := archiveName.FindStringSubmatch(pythonArchive.ReplaceAllString(file, ""))
		if parts != nil && p.Version == "" && (p.Name == "" || p.Name == naming.Normalise(parts[1])) {
			p.Name, p.Version = naming.Normalise(parts[1]), parts[2]
		}
	}
}

// isOwn reports whether p is the project itself, as in "-e .".
func isOwn(s *project.Source, p *project.Package) bool {
	folder := path.Dir(s.Path)
	return p.Origin == project.Local && (p.Location == folder || p.Location == path.Join(folder, ".."))
}

// requirementName returns the name that a PEP 508 line starts with, or "".
func requirementName(text string) string {
	if start := requirementStart.FindStringSubmatch(strings.TrimSpace(text)); start != nil {
		return naming.Normalise(start[1])
	}
	return ""
}
