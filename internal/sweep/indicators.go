package sweep

import (
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/release"
)

// Indicators are all that a pasted write-up names: packages and hashes, and addresses and dropped files besides.
type Indicators struct {
	*advisory.List
	// files are by their base names, and addresses by their hosts, both in lower case.
	files, addresses map[string][]clue
	// hashes holds one of each algorithm.
	hashes map[string]release.Hash
}

// A clue is a file's name or the end of its path, or a host with the start of a path on it.
type clue struct {
	text string
	// line is its number in the list.
	line int
}

type cluePatterns struct{ label, labelledIP, host, file *regexp.Regexp }

var patterns = sync.OnceValue(func() cluePatterns {
	return cluePatterns{
		label:      regexp.MustCompile(`(?i)^((c2|domains?|hosts?|urls?|ips?|ipv4|address(es)?|files?|filenames?|names?|paths?|dropped):?|[-*+•–>]|\d+[.)]?)$`),
		labelledIP: regexp.MustCompile(`(?i)\b(c2|ips?|ipv4|hosts?|address(es)?)\W+\d+(\.\d+){3}\b`),
		host:       regexp.MustCompile(`^([a-z0-9_-]+\.)+[a-z][a-z0-9-]+$`),
		// Some of these end domains too, which then need defanging, a scheme or domain: before them.
		file: regexp.MustCompile(`(?i)\.([cm]?[jt]s|json|ya?ml|toml|py[cw]?|pth|sh|ps1|bat|cmd|vbs|scpt|plist|service|exe|dll|node|so|dylib|bin|dat|tmp|log|txt|zip|tgz|gz|jar)$`),
	}
})

// ParseIndicators is advisory.ParseList, and reads addresses and files too.
func ParseIndicators(source, text string) *Indicators {
	in := &Indicators{List: advisory.ParseList(source, text), files: map[string][]clue{}, addresses: map[string][]clue{}, hashes: map[string]release.Hash{}}
	for _, record := range in.Records {
		if record.Hash != "" {
			in.hashes[record.Hash.Algorithm()] = record.Hash
		}
	}
	lines, isSkipped := strings.Split(text, "\n"), map[int]bool{}
	in.Skipped = slices.DeleteFunc(in.Skipped, func(line advisory.Line) bool {
		isSkipped[line.Number] = true
		return in.readLine(line)
	})
	for i, line := range lines {
		// "C2: 192.0.2.7" also reads as a package and its version.
		if !isSkipped[i+1] && (escape.Refang(line) != line || patterns().labelledIP.MatchString(line)) {
			in.readLine(advisory.Line{Number: i + 1, Text: strings.TrimSpace(line)})
		}
	}
	return in
}

// readLine reports whether it understood all of a line. From prose it takes only what is
// defanged, as a sentence may well name an honest site or file.
func (in *Indicators) readLine(line advisory.Line) bool {
	text, _, _ := strings.Cut(line.Text, " #")
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,;|\"'`()<>", r) })
	words = slices.DeleteFunc(words, patterns().label.MatchString)
	isList := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { address, file := classify(word); return address+file == "" })
	for _, word := range words {
		switch address, file := classify(word); {
		case address != "" && (isList || escape.Refang(word) != word):
			host, _, _ := strings.Cut(address, "/")
			in.addresses[host] = append(in.addresses[host], clue{address, line.Number})
		case file != "" && isList:
			in.files[path.Base(file)] = append(in.files[path.Base(file)], clue{file, line.Number})
		}
	}
	return isList
}

// classify returns a word as an address without its scheme and port, or as the end of a file's path, or as neither.
func classify(word string) (address, file string) {
	word = strings.ToLower(strings.TrimRight(strings.Trim(strings.TrimPrefix(word, "*."), "*"), ".:"))
	plain := strings.NewReplacer(`\`, "/", "[://]", "://", "[dot]", ".").Replace(escape.Refang(word))
	if name, isMarked := strings.CutPrefix(plain, "file:"); isMarked {
		return "", endOfPath(name)
	}
	rest := strings.TrimPrefix(plain, "domain:")
	if _, afterScheme, found := strings.Cut(rest, "://"); found {
		rest = afterScheme
	}
	isMarked := rest != plain || strings.Contains(word, "[")
	host, below, _ := strings.Cut(strings.TrimPrefix(rest, "."), "/")
	host, _, _ = strings.Cut(host, ":")
	_, notIP := netip.ParseAddr(host)
	isHost := notIP == nil || patterns().host.MatchString(host)
	switch {
	case isHost && (isMarked || below != "" && rest[0] != '.' || rest[0] != '.' && !patterns().file.MatchString(host)):
		return strings.TrimSuffix(host+"/"+below, "/"), ""
	case patterns().file.MatchString(plain), strings.IndexAny(plain, "/~.%$") == 0, strings.HasPrefix(plain, "c:/"):
		return "", endOfPath(plain)
	}
	return "", ""
}

// endOfPath drops the start of a path that stands for a drive, a home or a variable.
func endOfPath(name string) string {
	if top, rest, found := strings.Cut(name, "/"); found && (top == "" || top == "." || strings.ContainsAny(top, "~%$:")) {
		name = rest
	}
	if strings.Trim(name, "./") == "" || strings.HasSuffix(name, "/") {
		return ""
	}
	return name
}

// Addresses returns the hosts and addresses, sorted.
func (in *Indicators) Addresses() []string { return textsOf(in.addresses) }

// Files returns the names and paths, sorted.
func (in *Indicators) Files() []string { return textsOf(in.files) }

func textsOf(clues map[string][]clue) (texts []string) {
	for _, c := range slices.Concat(slices.Collect(maps.Values(clues))...) {
		texts = append(texts, c.text)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// concernFiles reports whether anything is looked for but packages. in may be nil.
func (in *Indicators) concernFiles() bool {
	return in != nil && len(in.files)+len(in.addresses)+len(in.hashes) > 0
}
