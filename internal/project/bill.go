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
	*Source
	// others counts the packages of other ecosystems.
	others int
}

func readBill(s *Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	b := &bill{Source: s}
	// GitHub's export wraps the document.
	switch root = cmp.Or(root.Get("sbom"), root); {
	case strings.EqualFold(root.Text("bomFormat"), "CycloneDX"):
		b.readCycloneDX(root)
	case root.Get("spdxVersion") != nil:
		b.readSPDX2(root)
	case root.Get("@graph") != nil:
		b.readSPDX3(root)
	default:
		return Missing(`"bomFormat" of CycloneDX and no "spdxVersion"`)
	}
	if b.others > 0 {
		s.AddNote(report.OtherEcosystem, fmt.Sprintf("%d of its packages are of ecosystems that customs does not know, and were not judged: check them with another tool", b.others))
	}
	return nil
}

// addComponent returns a node without a package for what cannot be judged.
func (b *bill) addComponent(key, name string, purl *document.Node, line int) *Node {
	if purl == nil {
		b.AddProblem(line, name, "has no package URL, so there is no telling what it is: have the tool that wrote the file add purls")
		return b.Add(key, nil)
	}
	parsed, err := packageurl.FromString(strings.TrimSpace(purl.Text()))
	conventions := b.reader.of(report.Ecosystem(parsed.Type))
	switch {
	case err != nil:
		b.AddProblem(purl.Line, purl.Text(), "is not a package URL: write it like pkg:npm/name@1.0.0")
		return b.Add(key, nil)
	case conventions == nil:
		b.others++
		return b.Add(key, nil)
	}
	p := b.newPackageOf(conventions, conventions.Naming.Join(parsed.Namespace, parsed.Name), purl.Line)
	if p.Version = parsed.Version; strings.ContainsAny(p.Version, "^~<>=* ") {
		p.Version, p.Range = "", parsed.Version
	}
	qualifiers := parsed.Qualifiers.Map()
	if conventions.CompleteComponent != nil {
		conventions.CompleteComponent(b.Source, p, name, qualifiers)
	}
	if qualifiers["vcs_url"] != "" && qualifiers["download_url"] == "" && p.Indexes == nil && p.Version == "" {
		p.Origin, p.Location = Repository, qualifiers["vcs_url"]
	}
	return b.Add(key, p)
}

// addChecksum takes only one that is sure to be of the archive.
func (n *Node) addChecksum(algorithm, digits string) {
	algorithm = strings.ReplaceAll(strings.ToLower(algorithm), "-", "")
	if n.Package != nil && algorithm != "" && algorithm == n.Package.conventions.ArchiveChecksum {
		n.Package.AddHashes(NormalHash(algorithm + ":" + digits))
	}
}

func (b *bill) link(from string, to ...string) {
	if n := b.ByKey[from]; n != nil {
		n.Needs = append(n.Needs, to...)
	}
}

func (b *bill) readCycloneDX(root *document.Node) {
	subject := root.Get("metadata", "component")
	b.AddWorkspace(subject.Text("bom-ref"), ".")
	components := slices.Concat(root.All("components"), subject.All("components"))
	for i := 0; i < len(components); i++ {
		c := components[i]
		components = append(components, c.All("components")...)
		if kind := c.Text("type"); c.Get("purl") == nil && kind != "library" && kind != "framework" {
			b.Add(c.Text("bom-ref"), nil)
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

// isGrouping reports whether SPDX's purpose is that of something which holds packages, and is none itself.
func isGrouping(purpose string) bool {
	purpose = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(purpose))
	return slices.Contains([]string{"application", "container", "operatingsystem", "device", "firmware", "file"}, purpose)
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
			b.AddWorkspace(id, ".")
			continue
		}
		var purl *document.Node
		for _, reference := range entry.All("externalRefs") {
			if strings.EqualFold(reference.Text("referenceType"), "purl") {
				purl = reference.Get("referenceLocator")
			}
		}
		if purl == nil && isGrouping(entry.Text("primaryPackagePurpose")) {
			b.Add(id, nil)
			continue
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
		if purl == nil && isGrouping(element.Text("software_primaryPurpose")) {
			b.Add(element.Text("spdxId"), nil)
			continue
		}
		b.addComponent(element.Text("spdxId"), element.Text("name"), purl, element.Line)
	}
	for _, element := range root.All("@graph") {
		if element.Text("relationshipType") == "dependsOn" {
			b.link(element.Text("from"), element.Texts("to")...)
		}
	}
}
