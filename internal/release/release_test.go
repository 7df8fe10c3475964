package release

import (
	"errors"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func TestBump(t *testing.T) {
	for versions, want := range map[[2]string]report.Bump{
		{"1.2.3", "1.2.4"}: report.Patch, {"1.2", "1.2.post1"}: report.Patch, {"1.2.3", "1.3.0"}: report.Minor, {"1", "1.1"}: report.Minor,
		{"1.9.0", "2.0.0"}: report.Major, {"1.0", "1!1.0"}: report.Major, {"", "1.0"}: report.UnknownBump,
	} {
		if got := Bump(versions[0], versions[1]); got != want {
			t.Errorf("%v: got %s, want %s", versions, got, want)
		}
	}
}

func TestHashes(t *testing.T) {
	const digits = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // of "abc"
	for _, text := range []string{digits, "sha256=" + digits, "SHA-256:" + strings.ToUpper(digits), "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=?x"} {
		if got, _ := ParseHash(text); got != SHA256(digits) {
			t.Errorf("%s: got %q", text, got)
		}
	}
	if _, err := ParseHashes("sha512:" + digits); err == nil {
		t.Error("a hash of the wrong length was accepted")
	}
	check := func(expected ...string) error {
		hashes, _ := ParseHashes(expected...)
		verifier := NewVerifier(hashes)
		_, _ = verifier.Write([]byte("abc"))
		_, err := verifier.Check()
		return err
	}
	const sha1 = "a9993e364706816aba3e25717850c26c9cd0d89d"
	if err := errors.Join(check(), check(sha1), check(digits, strings.Repeat("0", 64))); err != nil {
		t.Error(err)
	}
	if check(sha1, strings.Repeat("0", 64)) == nil {
		t.Error("a weak hash that matches outweighed a strong one that does not")
	}
}

func TestAMismatchSpellsHashesAsLockfilesDo(t *testing.T) {
	for _, listed := range []string{"sha512-" + strings.Repeat("B", 85) + "A==", "sha256:" + strings.Repeat("b", 64)} {
		hash, _ := ParseHash(listed)
		if _, err := NewVerifier([]Hash{hash}).Check(); err == nil || !strings.HasSuffix(err.Error(), listed+" was expected") {
			t.Errorf("%s: %v", listed, err)
		}
	}
}
