package project

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/report"
)

var (
	// requirementStart is PEP 508's name and extras.
	requirementStart = regexp.MustCompile(`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[[\w\s.,-]*\])?\s*`)
	versionClause    = regexp.MustCompile(`^(===|==|~=|!=|<=|>=|<|>)([\w.*+!-]+)$`)
	pythonRepository = regexp.MustCompile(`^(git|hg|svn|bzr)(\+\w+:|://|\+git@)`)
	pythonArchive    = regexp.MustCompile(`(?i)\.(whl|zip|egg|tar|tgz|tbz|txz|tar\.(gz|bz2|xz))$`)
	archiveName      = regexp.MustCompile(`^(.+?)-(\d[^-]*)(-.*)?$`)
	trailingExtras   = regexp.MustCompile(`\[[\w\s.,-]*\]$`)
	// markerAfterAddress needs the space, as an address may hold a semicolon.
	markerAfterAddress = regexp.MustCompile(`\s;|;\s`)
)

// A requirement is a PEP 508 line, or one of the paths and addresses that pip also takes.
type requirement struct {
	*Package
	// conditional says that it has a marker. It is listed anyway: some machine installs it.
	conditional bool
}

// parseRequirement reports false for what pip would refuse.
func (s *source) parseRequirement(text string, line int) (requirement, bool) {
	r := requirement{Package: s.newPackage(report.PyPI, "", line)}
	text = strings.TrimSpace(text)
	start := requirementStart.FindStringSubmatch(text)
	beforeMarker, _, conditional := strings.Cut(text, ";")
	address := text
	switch {
	case start != nil && strings.HasPrefix(text[len(start[0]):], "@"):
		r.Name, address = pythonName(start[1]), text[len(start[0])+1:]
	case strings.ContainsAny(beforeMarker, `/\`) || strings.HasPrefix(text, ".") || pythonArchive.MatchString(strings.TrimSpace(beforeMarker)):
		if !strings.Contains(beforeMarker, "://") {
			address = beforeMarker
		}
	case start == nil:
		return r, false
	default:
		r.Name, r.conditional = pythonName(start[1]), conditional
		return r, r.constrain(beforeMarker[len(start[0]):])
	}
	parts := markerAfterAddress.Split(address, 2)
	r.conditional = conditional
	address = strings.TrimSpace(parts[0])
	s.locatePython(r.Package, address)
	return r, address != ""
}

// constrain adds version clauses, and reports whether they are well formed.
func (p *Package) constrain(clauses string) bool {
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

// locatePython sets the origin from an address or path, and what that tells of name, version and hash.
func (s *source) locatePython(p *Package, address string) {
	plain, fragment, _ := strings.Cut(address, "#")
	fields, _ := url.ParseQuery(fragment) // what could be parsed is enough
	if egg := requirementStart.FindStringSubmatch(fields.Get("egg")); egg != nil && p.Name == "" {
		p.Name = pythonName(egg[1])
	}
	for key := range fields {
		p.addHashes(normalHash(key + ":" + fields.Get(key)))
	}
	switch {
	case pythonRepository.MatchString(address):
		p.Origin, p.Location = Repository, address
		return
	case isWebAddress(plain):
		p.Origin, p.Location = Remote, plain
	default:
		plain = strings.Replace(plain, "file:///${PROJECT_ROOT}", ".", 1)
		p.Origin, p.Location = Local, s.resolve(trailingExtras.ReplaceAllString(plain, ""))
	}
	file, _, _ := strings.Cut(p.Location, "?")
	if file = unescaped(path.Base(file)); pythonArchive.MatchString(file) {
		parts := archiveName.FindStringSubmatch(pythonArchive.ReplaceAllString(file, ""))
		if parts != nil && p.Version == "" && (p.Name == "" || p.Name == pythonName(parts[1])) {
			p.Name, p.Version = pythonName(parts[1]), parts[2]
		}
	}
}

// isOwn reports whether p is the project itself, as in "-e .".
func (s *source) isOwn(p *Package) bool {
	folder := path.Dir(s.path)
	return p.Origin == Local && (p.Location == folder || p.Location == path.Join(folder, ".."))
}

// requirementName returns the name that a PEP 508 line starts with, or "".
func requirementName(text string) string {
	if start := requirementStart.FindStringSubmatch(strings.TrimSpace(text)); start != nil {
		return pythonName(start[1])
	}
	return ""
}
