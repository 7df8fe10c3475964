package release

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"
)

// A Hash is a digest in one spelling: the algorithm, a colon and lower-case hexadecimal.
type Hash string

type algorithm struct {
	name string
	size int
	new  func() hash.Hash
}

// algorithms come weakest first.
var algorithms = []algorithm{
	{"md5", md5.Size, md5.New}, {"sha1", sha1.Size, sha1.New}, {"sha224", sha256.Size224, sha256.New224},
	{"sha256", sha256.Size, sha256.New}, {"sha384", sha512.Size384, sha512.New384}, {"sha512", sha512.Size, sha512.New},
}

// ParseHash reads sha512-BASE64 (SRI), sha256:HEX, sha256=HEX or bare hexadecimal.
func ParseHash(text string) (Hash, bool) {
	name, digits := "", strings.TrimSpace(text)
	if at := strings.IndexAny(digits, ":-="); at >= 0 {
		if strings.EqualFold(digits[:at], "sha") { // as in SHA-256:HEX
			return ParseHash(digits[:at] + digits[at+1:])
		}
		name, digits = strings.ToLower(digits[:at]), digits[at+1:]
	}
	digits, _, _ = strings.Cut(digits, "?") // SRI options
	for _, a := range algorithms {
		if name != a.name && name != "" {
			continue
		}
		sum, err := hex.DecodeString(digits)
		if name != "" && (err != nil || len(sum) != a.size) {
			sum, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(digits, "="))
		}
		if err == nil && len(sum) == a.size {
			return Hash(a.name + ":" + hex.EncodeToString(sum)), true
		}
	}
	return "", false
}

// ParseHashes reads hashes, several to a string if spaces part them, and sorts them.
func ParseHashes(texts ...string) ([]Hash, error) {
	var hashes []Hash
	for text := range strings.FieldsSeq(strings.Join(texts, " ")) {
		h, ok := ParseHash(text)
		if !ok {
			return nil, fmt.Errorf("%q is not a hash that can be checked: write sha256:HEX or sha512-BASE64", text)
		}
		hashes = append(hashes, h)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes), nil
}

// SHA256 returns the Hash for a digest in hexadecimal.
func SHA256(digits string) Hash { return Hash("sha256:" + digits) }

// Sum returns the hash of data by the algorithm of an example.
func Sum(example Hash, data []byte) Hash {
	digest := algorithms[example.strength()].new()
	digest.Write(data)
	return Hash(example.Algorithm() + ":" + hex.EncodeToString(digest.Sum(nil)))
}

// Algorithm returns a name such as sha256.
func (h Hash) Algorithm() string {
	name, _, _ := strings.Cut(string(h), ":")
	return name
}

// Digits returns the hexadecimal part.
func (h Hash) Digits() string { return string(h[strings.IndexByte(string(h), ':')+1:]) }

// Weak reports whether an author could make two archives with this hash.
func (h Hash) Weak() bool { return h.Algorithm() == "md5" || h.Algorithm() == "sha1" }

func (h Hash) strength() int {
	return slices.IndexFunc(algorithms, func(a algorithm) bool { return a.name == h.Algorithm() })
}

// Strongest returns the hashes of the best algorithm among them. As in npm, an
// archive must match one of those, and the rest do not count.
func Strongest(hashes []Hash) []Hash {
	best := 0
	for _, h := range hashes {
		best = max(best, h.strength())
	}
	return slices.DeleteFunc(slices.Clone(hashes), func(h Hash) bool { return h.strength() < best })
}

// A Verifier is written an archive, and checks it against the hashes expected.
type Verifier struct {
	expected      []Hash
	sha256, other hash.Hash
}

// NewVerifier returns a Verifier, which accepts anything if no hash is expected.
func NewVerifier(expected []Hash) *Verifier {
	v := &Verifier{expected: Strongest(expected), sha256: sha256.New()}
	if len(expected) > 0 && v.expected[0].Algorithm() != "sha256" {
		v.other = algorithms[v.expected[0].strength()].new()
	}
	return v
}

func (v *Verifier) Write(data []byte) (int, error) {
	if v.other != nil {
		v.other.Write(data)
	}
	return v.sha256.Write(data)
}

// A MismatchError says that an archive is not the one that was expected.
type MismatchError struct{ Expected, Got Hash }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("its hash is %s, but %s was expected", e.Got.asListed(), e.Expected.asListed())
}

// asListed spells a hash as the lockfiles that use its algorithm do, so that it can be searched for.
func (h Hash) asListed() string {
	if sum, err := hex.DecodeString(h.Digits()); err == nil && h.Algorithm() == "sha512" {
		return "sha512-" + base64.StdEncoding.EncodeToString(sum)
	}
	return string(h)
}

// Sum returns the hash of what was written, by the algorithm of those expected.
func (v *Verifier) Sum() Hash {
	if v.other == nil {
		return SHA256(hex.EncodeToString(v.sha256.Sum(nil)))
	}
	return Hash(v.expected[0].Algorithm() + ":" + hex.EncodeToString(v.other.Sum(nil)))
}

// Check returns the SHA-256 of what was written, and a *MismatchError if that was not expected.
func (v *Verifier) Check() (digits string, err error) {
	digits = hex.EncodeToString(v.sha256.Sum(nil))
	if got := v.Sum(); len(v.expected) > 0 && !slices.Contains(v.expected, got) {
		return digits, &MismatchError{Expected: v.expected[0], Got: got}
	}
	return digits, nil
}
