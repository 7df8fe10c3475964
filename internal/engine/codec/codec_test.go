package codec

import (
	"crypto/aes"
	"crypto/cipher"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	hello = "print('hello')"
	roomy = 1 << 20
)

// The inputs that give hello were made by CPython.
var valid = []struct{ name, input, want string }{
	{"base64", "cHJpbnQoJ2hlbGxvJyk=", hello},
	{"base32", "OBZGS3TUFATWQZLMNRXSOKI=", hello},
	{"base32hex", "E1P6IRJK50JMGPBCDHNIEA8=", hello},
	{"base85", "aB^vGbSNiiWo&G3Cn*", hello},
	{"ascii85", "<~E,oZ1F=8MMASc1$-Rf~>", hello},
	{"uu", "begin 666 <data>\x0a.<')I;G0H)VAE;&QO)RD \x0a \x0aend\x0a", hello},
	{"uu", ".<')I;G0H)VAE;&QO)RD \x0a", hello},
	{"zlib", "x\x9c+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00'\x8c\x04\xe1", hello},
	{"deflate", "+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00", hello},
	{"gzip", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00tn\xb3u\x0e\x00\x00\x00", hello},
	{"gzip", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00tn\xb3u\x0e\x00\x00\x00\x00", hello},
	{"bz2", "BZh91AY&SYx[\xf2\xc4\x00\x00\x05\x91\x80\x00\xe0\x02e\xd4\x00 \x00\x22\x00\x1ah@\xd045\xcc[\x1c\x01\x81>.\xe4\x8ap\xa1 \xf0\xb7\xe5\x88", hello},
	{"lzma", "\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4F\x02\x00!\x01\x16\x00\x00\x00t/\xe5\xa3\x01\x00\x0dprint('hello')\x00\x00\x00^\x87M\x0f}\x1aC;\x00\x01&\x0e\x08\x1b\xe0\x04\x1f\xb6\xf3}\x01\x00\x00\x00\x00\x04YZ", hello},
	{"lzma", "]\x00\x00\x80\x00\xff\xff\xff\xff\xff\xff\xff\xff\x008\x1c\x89V\x8c\x0b\x99q{\x92O\x9e\xac\xdb\xf9\xc8\x80Q\xff\xff\x80d\x00\x00", hello},
	{"inflate", "+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00", hello},
	{"inflate", "x\x9c+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00'\x8c\x04\xe1", hello},
	{"inflate", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03+(\xca\xcc+\xd1P\xcfH\xcd\xc9\xc9W\xd7\x04\x00tn\xb3u\x0e\x00\x00\x00", hello},
	{"base64", "a G*k\n", "hi"},
	{"base64", "-_8", "\xfb\xff"},
	{"base64", "=a=Gk=", "hi"},
	{"base64", "aA==aQ==", "hi"},
	{"z85", "HelloWorld", "\x86\x4f\xd2\x6f\xb5\x59\xf7\x5b"},
	{"ascii85", "z", "\x00\x00\x00\x00"},
	{"hex", "68 6A\n", "hj"},
	{"rot13", "Uryyb, é@[", "Hello, é@["},
	{"percent", "a%20b%zz+%", "a b%zz+%"},
	{"quoted-printable", "a=3Db=\r\nc=z", "a=bc=z"},
	{"unicode-escape", `\x41\u00e9\U0001f600\101\n\q` + "\xe9", "Aé😀A\n\\qé"},
	{"utf-16le", "h\x00\x3d\xd8\x00\xde", "h😀"},
	{"utf-16be", "\x00h", "h"},
	{"utf-16", "\xfe\xff\x00h", "h"},
	{"utf-16", "\xff\xfeh\x00", "h"},
	{"utf-32", "\xff\xfe\x00\x00h\x00\x00\x00", "h"},
	{"latin-1", "\xe9", "é"},
	{"to-latin-1", "é", "\xe9"},
	{"to-base64", "hi", "aGk="},
	{"to-hex", "hi", "6869"},
	{"to-percent", "a b/é", "a%20b/%C3%A9"},
	{"to-utf-16le", "h😀", "h\x00\x3d\xd8\x00\xde"},
	{"md5", "", "\xd4\x1d\x8c\xd9\x8f\x00\xb2\x04\xe9\x80\x09\x98\xec\xf8\x42\x7e"},
}

func apply(t *testing.T, input string, names ...string) string {
	t.Helper()
	for _, name := range names {
		var ok bool
		if input, ok = Apply(name, input, 8*roomy); !ok {
			t.Fatalf("%s failed", name)
		}
	}
	return input
}

func TestApplyAtAndBelowTheLimit(t *testing.T) {
	for _, c := range valid {
		if got, ok := Apply(c.name, c.input, len(c.want)); !ok || got != c.want || !Known(c.name) {
			t.Errorf("%s(%q) = %q, %v; want %q", c.name, c.input, got, ok, c.want)
		}
		if _, ok := Apply(c.name, c.input, len(c.want)-1); ok {
			t.Errorf("%s(%q) passed its limit", c.name, c.input)
		}
	}
}

func TestApplyRejects(t *testing.T) {
	for name, input := range map[string]string{
		"none": "", "hex": "abc", "base32": "1!", "base85": "~~~~~", "uu": "lower", "zlib": "x\x9c", "gzip": gzipMagic,
		"bz2": "BZh9", "lzma": XZMagic, "zstd": "", "unicode-escape": `\x4`, "to-latin-1": "€", "utf-32": "abc",
	} {
		if got, ok := Apply(name, input, roomy); ok {
			t.Errorf("%s(%q) = %q", name, input, got)
		}
	}
}

func TestXZBlocksAndStreams(t *testing.T) {
	noise := make([]byte, 70_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	text := strings.Repeat(hello, 10_000) + string(noise)
	for _, check := range []byte{xz.CRC32, xz.CRC64, xz.SHA256} {
		var packed strings.Builder
		w, err := xz.WriterConfig{BlockSize: 30_001, CheckSum: check, DictCap: 1 << 16}.NewWriter(&packed)
		if err != nil || !encodeWith(w, text) {
			t.Fatal("cannot compress:", err)
		}
		if apply(t, packed.String()+"\x00\x00\x00\x00"+packed.String(), "lzma") != text+text {
			t.Errorf("wrong text with check %d", check)
		}
	}
}

func TestZstd(t *testing.T) {
	var packed strings.Builder
	w, err := zstd.NewWriter(&packed)
	if err != nil || !encodeWith(w, hello) {
		t.Fatal("cannot compress:", err)
	}
	if got := apply(t, packed.String(), "zstd"); got != hello {
		t.Errorf("got %q", got)
	}
}

func TestBrotli(t *testing.T) {
	var packed strings.Builder
	if !encodeWith(brotli.NewWriter(&packed), hello) {
		t.Fatal("cannot compress")
	}
	if got := apply(t, packed.String(), "brotli"); got != hello {
		t.Errorf("got %q", got)
	}
	if _, ok := Apply("brotli", packed.String(), len(hello)-1); ok {
		t.Error("the limit was passed")
	}
}

func TestBombsAllocateLittle(t *testing.T) {
	for name, bomb := range map[string]string{
		"zlib": apply(t, string(make([]byte, 8*roomy)), "to-zlib"),
		"lzma": "\x5d\x00\x00\x00\x70" + strings.Repeat("\xff", 8) + strings.Repeat("\x00", 2000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, ok := Apply(name, bomb, 1000)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; ok || allocated > roomy {
			t.Errorf("%s: ok is %v after allocating %d bytes", name, ok, allocated)
		}
	}
}

const (
	key       = "0123456789abcdef"
	iv        = "fedcba9876543210"
	plaintext = "print('hello, wide world')"
)

func TestDecrypt(t *testing.T) {
	// The ciphertexts were made by OpenSSL.
	for _, c := range []struct {
		cipher Cipher
		hex    string
	}{
		{Cipher{"aes", "cbc", key, iv, true}, "aaae4022ae06148049b943ba544a8163c378159ba57cdda51a05e3297812b5f0"},
		{Cipher{"aes", "ecb", key, iv, true}, "3e8d426a07f997d4bf80fc49efbb37b22072f8f1ee70d1d4af2a99cf6855b3cd"},
		{Cipher{"aes", "ctr", key, iv, true}, "7b39bf1f82585861dd54afb9e63c1d542600cc4ec0d5e1ebc1d1"},
		{Cipher{"aes", "cfb", key, iv, true}, "7b39bf1f82585861dd54afb9e63c1d543e061c15f86b02bd56ef"},
		{Cipher{"aes", "cfb8", key, iv, true}, "7bdb7da44f4ceadbdfaa65b2a07b2cfc8f4c851b7a46e4e45daa"},
		{Cipher{"aes", "ofb", key, iv, true}, "7b39bf1f82585861dd54afb9e63c1d542ce100341008488085b0"},
		{Cipher{"des3", "cbc", key, iv[:8], true}, "ec6c443588c7f6e8f78047d700e654ea2641b5e180366538ab4e2d7ee05a6813"},
	} {
		if got, ok := Decrypt(c.cipher, apply(t, c.hex, "hex")); !ok || got != plaintext {
			t.Errorf("%+v gave %q, %v", c.cipher, got, ok)
		}
	}
	if got, _ := Decrypt(Cipher{Algorithm: "rc4", Key: "Key"}, apply(t, "bbf316e8d940af0ad3", "hex")); got != "Plaintext" {
		t.Errorf("rc4 gave %q", got)
	}
}

func TestDecryptFernet(t *testing.T) {
	const fernetKey = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	const token = "gAAAAAAAAAAAZmVkY2JhOTg3NjU0MzIxMKquQCKuBhSASblDulRKgWPDeBWbpXzdpRoF4yl4ErXwa3RjftnqZrJYm75amjJNLv2hEz1mtRuswJDbHCEsZAQ="
	if got, ok := Decrypt(Cipher{Algorithm: "fernet", Key: fernetKey}, token); !ok || got != plaintext {
		t.Errorf("got %q, %v", got, ok)
	}
	if _, ok := Decrypt(Cipher{Algorithm: "fernet", Key: "A" + fernetKey[1:]}, token); ok {
		t.Error("a wrong key was accepted")
	}
}

func TestDecryptGCMWithAndWithoutTag(t *testing.T) {
	block, _ := aes.NewCipher([]byte(key))
	for _, nonce := range []string{iv[:12], iv} {
		gcm, _ := cipher.NewGCMWithNonceSize(block, len(nonce))
		sealed := string(gcm.Seal(nil, []byte(nonce), []byte(plaintext), nil))
		for _, input := range []string{sealed, sealed[:len(plaintext)]} {
			if got, _ := Decrypt(Cipher{Algorithm: "aes", Mode: "gcm", Key: key, IV: nonce}, input); got != plaintext {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestDecryptRejects(t *testing.T) {
	for _, c := range []Cipher{
		{}, {"aes", "cbc", "short", iv, false}, {"aes", "cbc", key, "", false}, {"aes", "ctr", key, iv + iv, false},
		{"aes", "gcm", key, "", false}, {"des3", "gcm", key, iv, false}, {"aes", "xts", key, iv, false},
		{"aes", "ecb", key, "", true}, {Algorithm: "rc4"}, {Algorithm: "fernet"},
	} {
		if got, ok := Decrypt(c, key); ok {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestPBKDF2(t *testing.T) {
	// From RFC 6070.
	if got, _ := PBKDF2("sha1", "password", "salt", 2, 20); apply(t, got, "to-hex") != "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957" {
		t.Errorf("got %x", got)
	}
	if _, ok := PBKDF2("sha1", "password", "salt", MaxPBKDF2Rounds, 21); ok {
		t.Error("two blocks took the rounds allowed for one")
	}
}

func TestGuess(t *testing.T) {
	for _, c := range []struct{ input, want, decoders string }{
		{apply(t, hello, "to-zlib", "to-base64", "to-hex"), hello, "hex base64 zlib"},
		{apply(t, hello, "to-utf-16le", "to-base64"), hello, "base64 utf-16le"},
		{hello, hello, ""},
		{"AnOrdinaryLongIdentifier", "AnOrdinaryLongIdentifier", ""},
		{"d41d8cd98f00b204e9800998ecf8427e", "d41d8cd98f00b204e9800998ecf8427e", ""},
	} {
		if got, decoders := Guess(c.input, roomy); got != c.want || strings.Join(decoders, " ") != c.decoders {
			t.Errorf("Guess(%q) = %q, %v", c.input, got, decoders)
		}
	}
}

func FuzzTransforms(f *testing.F) {
	names := slices.Sorted(maps.Keys(transforms))
	for _, c := range valid {
		f.Add(uint8(slices.Index(names, c.name)), c.input)
	}
	f.Fuzz(func(t *testing.T, which uint8, input string) {
		// Not through Apply, which would hide a panic.
		name, out := names[int(which)%len(names)], newOutput(len(input), 100)
		if transforms[name](out, input); cap(out.bytes) > 100 {
			t.Errorf("%s grew its buffer to %d bytes", name, cap(out.bytes))
		}
	})
}
