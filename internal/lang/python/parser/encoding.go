package parser

import (
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

type decodedSource struct {
	text   string
	rot13  bool
	unread string
}

func decodeSource(source string) decodedSource {
	if strings.HasPrefix(source, "\xff\xfe") || strings.HasPrefix(source, "\xfe\xff") {
		return decodeAs("utf16", source)
	}
	return decodeAs(declaredCodec(source), source)
}

var (
	codingPattern   = regexp.MustCompile(`coding[:=][ \t]*([-\w.]+)`)
	codecSeparators = strings.NewReplacer("-", "", "_", "", ".", "", ":", "")
)

func codecKey(name string) string { return codecSeparators.Replace(strings.ToLower(name)) }

// declaredCodec finds the coding line of PEP 263: a comment on the first or
// second line, with no code before it.
func declaredCodec(source string) string {
	for range 2 {
		source = strings.TrimLeft(source, " \t\f")
		if source == "" || source[0] != '#' && !isNewline(source[0]) {
			break
		}
		end := strings.IndexAny(source, "\r\n")
		if end < 0 {
			end = len(source)
		}
		if match := codingPattern.FindStringSubmatch(source[:end]); match != nil {
			return codecKey(match[1])
		}
		source = strings.TrimPrefix(strings.TrimPrefix(source[end:], "\r"), "\n")
	}
	return ""
}

func decodeAs(codec, source string) decodedSource {
	switch codec {
	case "", "utf8", "ascii", "usascii":
		return decodedSource{text: repairUTF8(source)}
	case "utf7", "u7", "unicode11utf7":
		return decodedSource{text: decodeUTF7(source)}
	case "unicodeescape":
		return decodedSource{text: unescape(decodeLatin1(source), 0)}
	case "rawunicodeescape":
		return decodedSource{text: unescape(decodeLatin1(source), rawString|unicodeString)}
	case "rot13":
		return decodedSource{text: rot13(decodeLatin1(source)), rot13: true}
	}
	if charset := charsetNamed(codec); charset != nil {
		if text, err := charset.NewDecoder().String(source); err == nil {
			return decodedSource{text: text}
		}
	}
	// Other names are mistakes, or codecs that leave ASCII as it is.
	decoded := decodedSource{text: repairUTF8(source)}
	if disguisingCodecs.MatchString(codec) {
		decoded.unread = "source encoding " + codec + " is not supported"
	}
	return decoded
}

// disguisingCodecs matches those that we lack and that can change what ASCII means.
var disguisingCodecs = regexp.MustCompile(
	`^(punycode|idna|ebcdic.*|(cs)?iso2022.*|(cp|ibm|csibm)?(273|424|500|875|1026)|.*johab|(cp|ms)?1361)$`)

// charsetNames rewrites Python's names for codecs, without separators, to IANA's.
var charsetNames = []struct {
	pattern *regexp.Regexp
	iana    string
}{
	{regexp.MustCompile(`^(latin|latin1.*|isolatin1.*|8859|charmap|iso88591(unix|dos|mac|1987)?)$`), "ISO-8859-1"},
	{regexp.MustCompile(`^iso8859(\d\d?)$`), "ISO-8859-$1"},
	{regexp.MustCompile(`^(?:cp|windows)?(125\d|874)$`), "windows-$1"},
	{regexp.MustCompile(`^((cs)?s(hift)?jis.*|(cp|ms)?932|mskanji)$`), "Shift_JIS"},
	{regexp.MustCompile(`^((cs)?big5.*|hkscs|(cp|ms)?950)$`), "Big5"},
	{regexp.MustCompile(`^(gb.*|euc(gb2312)?cn|chinese|(cp|ms)?936)$`), "GB18030"},
	{regexp.MustCompile(`^(euckr|uhc|korean|ks[cx].*|(cp|ms)?949)$`), "EUC-KR"},
	{regexp.MustCompile(`^(eucj.*|ujis)$`), "EUC-JP"},
	{regexp.MustCompile(`^(cs)?iso2022jp$`), "ISO-2022-JP"},
	{regexp.MustCompile(`^hz(gb.*)?$`), "HZ-GB-2312"},
	{regexp.MustCompile(`^koi8([ru])$`), "KOI8-$1"},
	{regexp.MustCompile(`^macroman$`), "macintosh"},
	{regexp.MustCompile(`^(cp|ibm)?1140$`), "IBM01140"},
	{regexp.MustCompile(`^\d{3}$`), "cp$0"},
}

func charsetNamed(codec string) encoding.Encoding {
	switch codec {
	case "utf16", "u16", "utf16le", "unicodelittleunmarked":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16be", "unicodebigunmarked":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case "utf32", "u32", "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	}
	for _, name := range charsetNames {
		if name.pattern.MatchString(codec) {
			codec = name.pattern.ReplaceAllString(codec, name.iana)
			break
		}
	}
	charset, _ := ianaindex.IANA.Encoding(codec) // nil when unknown
	return charset
}

// repairUTF8 reads each invalid byte as Latin-1. The valid characters stay, as
// Python overlooks a stray byte in a comment.
func repairUTF8(source string) string {
	if utf8.ValidString(source) {
		return source
	}
	out := make([]byte, 0, len(source)+len(source)/8)
	for source != "" {
		r, size := utf8.DecodeRuneInString(source)
		if size == 1 {
			r = rune(source[0])
		}
		out, source = utf8.AppendRune(out, r), source[size:]
	}
	return string(out)
}

func decodeLatin1(source string) string {
	out := make([]byte, 0, len(source))
	for i := range len(source) {
		out = utf8.AppendRune(out, rune(source[i]))
	}
	return string(out)
}

func rot13(text string) string {
	out := []byte(text)
	for i, c := range out {
		if letter := (c | 0x20) - 'a'; letter < 13 {
			out[i] += 13
		} else if letter < 26 {
			out[i] -= 13
		}
	}
	return string(out)
}

// decodeUTF7 follows RFC 2152: a plus sign starts UTF-16 in base64.
func decodeUTF7(source string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var out strings.Builder
	for {
		plain, shifted, found := strings.Cut(source, "+")
		out.WriteString(repairUTF8(plain))
		if !found {
			return out.String()
		}
		if strings.HasPrefix(shifted, "-") {
			out.WriteByte('+')
		}
		var units []uint16
		for bits, count := 0, 0; shifted != ""; shifted = shifted[1:] {
			digit := strings.IndexByte(alphabet, shifted[0])
			if digit < 0 {
				break
			}
			if bits, count = bits<<6|digit, count+6; count >= 16 {
				count -= 16
				units = append(units, uint16(bits>>count))
			}
		}
		out.WriteString(string(utf16.Decode(units)))
		source = strings.TrimPrefix(shifted, "-")
	}
}
