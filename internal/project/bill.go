package project

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

// A bill reads a software bill of materials. Keys are the file's own references.
type bill struct {
	*source
	// others counts the packages of other ecosystems.
	others int
}

func readBill(s *source) error {
	root, err := document.ParseJSON(s.text)
	if err != nil {
		return err
	}
	b := &bill{source: s}
	// GitHub's export wraps the document.
	switch root = cmp.Or(root.Get("sbom"), root); {
	case strings.EqualFold(root.Text("bomFormat"), "CycloneDX"):
		b.readCycloneDX(root)
	case root.Get("spdxVersion") != nil:
		b.readSPDX2(root)
	case root.Get("@graph") != nil:
		b.readSPDX3(root)
	default:
		return missing(`"bomFormat" of CycloneDX and no "spdxVersion"`)
	}
	if b.others > 0 {
		s.note(report.OtherEcosystem, fmt.Sprintf("%d of its packages are neither npm's nor PyPI's, and were not judged: check them with another tool", b.others))
	}
	return nil
}

// addComponent returns a node without a package for what cannot be judged.
func (b *bill) addComponent(key, name string, purl *document.Node, line int) *node {
	if purl == nil {
		b.problem(line, name, "has no package URL, so there is no telling what it is: have the tool that wrote the file add purls")
		return b.add(key, nil)
	}
	parsed, err := packageurl.FromString(strings.TrimSpace(purl.Text()))
	ecosystem := report.Ecosystem(parsed.Type)
	switch {
	case err != nil:
		b.problem(purl.Line, purl.Text(), "is not a package URL: write it like pkg:npm/name@1.0.0")
		return b.add(key, nil)
	case ecosystem != report.NPM && ecosystem != report.PyPI:
		b.others++
		return b.add(key, nil)
	}
	p := b.newPackage(ecosystem, path.Join(parsed.Namespace, parsed.Name), purl.Line)
	// Package URLs are in lower case, and some old npm names are not.
	if ecosystem == report.NPM && strings.EqualFold(name, p.Name) {
		p.Name = name
	}
	if p.Version = parsed.Version; strings.ContainsAny(p.Version, "^~<>=* ") {
		p.Version, p.Range = "", parsed.Version
	}
	switch qualifiers := parsed.Qualifiers.Map(); {
	case ecosystem == report.PyPI && qualifiers["download_url"] != "":
		b.locatePython(p, qualifiers["download_url"])
	case ecosystem == report.PyPI && isWebAddress(qualifiers["repository_url"]):
		p.Indexes = []string{qualifiers["repository_url"]}
	case qualifiers["download_url"] != "":
		b.locateNPM(p, qualifiers["download_url"])
	case qualifiers["vcs_url"] != "" && p.Version == "":
		p.Origin, p.Location = Repository, qualifiers["vcs_url"]
	}
	return b.add(key, p)
}

// addChecksum takes only npm's SHA-512: any other may be of an installed file, not of the archive.
func (n *node) addChecksum(algorithm, digits string) {
	if n.pkg != nil && n.pkg.Ecosystem == report.NPM && strings.ReplaceAll(strings.ToLower(algorithm), "-", "") == "sha512" {
		n.pkg.addHashes(normalHash("sha512:" + digits))
	}
}

func (b *bill) link(from string, to ...string) {
	if n := b.byKey[from]; n != nil {
		n.needs = append(n.needs, to...)
	}
}

func (b *bill) readCycloneDX(root *document.Node) {
	subject := root.Get("metadata", "component")
	b.addWorkspace(subject.Text("bom-ref"), ".")
	components := slices.Concat(root.All("components"), subject.All("components"))
	for i := 0; i < len(components); i++ {
		c := components[i]
		components = append(components, c.All("components")...)
		if kind := c.Text("type"); c.Get("purl") == nil && kind != "library" && kind != "framework" {
			b.add(c.Text("bom-ref"), nil)
			continue
		}
		n := b.addComponent(c.Text("bom-ref"), path.Join(c.Text("group"), c.Text("name")), c.Get("purl"), c.Line)
		for _, hash := range c.All("hashes") {
			n.addChecksum(hash.Text("alg"), hash.Text("content"))
		}
	}
	for _, dependency := range root.All("dependencies") {
		b.link(dependency.Text("ref"), dependency.Texts("dependsOn")...)
	}
}

func (b *bill) readSPDX2(root *document.Node) {
	subjects := root.Texts("documentDescribes")
	for _, r := range root.All("relationships") {
		if r.Text("relationshipType") == "DESCRIBES" {
			subjects = append(subjects, r.Text("relatedSpdxElement"))
		}
	}
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)
	for _, entry := range root.All("packages") {
		id := entry.Text("SPDXID")
		// A document that describes many packages is a plain list of them.
		if len(subjects) == 1 && subjects[0] == id && len(root.All("packages")) > 1 {
			b.addWorkspace(id, ".")
			continue
		}
		var purl *document.Node
		for _, reference := range entry.All("externalRefs") {
			if strings.EqualFold(reference.Text("referenceType"), "purl") {
				purl = reference.Get("referenceLocator")
			}
		}
		n := b.addComponent(id, entry.Text("name"), purl, entry.Line)
		for _, checksum := range entry.All("checksums") {
			n.addChecksum(checksum.Text("algorithm"), checksum.Text("checksumValue"))
		}
	}
	for _, r := range root.All("relationships") {
		element, related := r.Text("spdxElementId"), r.Text("relatedSpdxElement")
		if kind := r.Text("relationshipType"); kind == "DEPENDS_ON" {
			b.link(element, related)
		} else if strings.HasSuffix(kind, "DEPENDENCY_OF") || kind == "PREREQUISITE_FOR" {
			b.link(related, element)
		}
	}
}

func (b *bill) readSPDX3(root *document.Node) {
	for _, element := range root.All("@graph") {
		if element.Text("type") != "software_Package" {
			continue
		}
		purl := element.Get("software_packageUrl")
		for _, identifier := range element.All("externalIdentifier") {
			if identifier.Text("externalIdentifierType") == "packageUrl" {
				purl = identifier.Get("identifier")
			}
		}
		b.addComponent(element.Text("spdxId"), element.Text("name"), purl, element.Line)
	}
	for _, element := range root.All("@graph") {
		if element.Text("relationshipType") == "dependsOn" {
			b.link(element.Text("from"), element.Texts("to")...)
		}
	}
}
