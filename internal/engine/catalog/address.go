package catalog

import (
	"net/netip"
	"strconv"
	"strings"
)

// Hole stands, in text shown to rules and people, for a part that is not known.
const Hole = "…"

// hostOf returns the host of a URL, or of a bare host with an optional port and
// path. Unknown leading parts are dropped, as in ….example.com; if too little
// of the name is known to tell who receives the request, there is no host.
func hostOf(address string) string {
	host := strings.TrimSpace(address)
	scheme, rest, hasScheme := strings.Cut(host, "://")
	if hasScheme = hasScheme && !strings.ContainsAny(scheme, "/ ?"); hasScheme {
		host = rest
	}
	if end := strings.IndexAny(host, "/?#→"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		inner, _, _ = strings.Cut(inner, "]")
		if _, err := netip.ParseAddr(inner); err != nil {
			return ""
		}
		return inner
	}
	host, _, _ = strings.Cut(strings.TrimSpace(host), ":")
	host = strings.TrimRight(host, Hole+".") // an unknown ending is nearly always a path
	if last := strings.LastIndexFunc(host, func(r rune) bool { return !isHostRune(r) }); last >= 0 {
		if strings.Contains(host, " ") && !hasScheme {
			return ""
		}
		_, host, _ = strings.Cut(host[last:], ".")
	}
	if n, err := strconv.ParseUint(host, 0, 32); err == nil && hasScheme { // http://3405803785/
		return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).String()
	}
	if host = strings.TrimLeft(host, "."); !strings.Contains(host, ".") && host != "localhost" {
		return ""
	}
	return host
}

func isHostRune(r rune) bool {
	return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' || r == '-' || r == '_'
}

// IsIP reports whether the text's host is an IP address.
func (t Text) IsIP() bool {
	_, err := netip.ParseAddr(t.Host)
	return err == nil
}

// IsLoopback reports whether the text's host is this machine.
func (t Text) IsLoopback() bool {
	ip, err := netip.ParseAddr(t.Host)
	return below(t.Host, "localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// IsPrivate reports whether the text's host lies in a local network.
func (t Text) IsPrivate() bool {
	ip, err := netip.ParseAddr(t.Host)
	return err == nil && (ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsMulticast() || t.Host == "255.255.255.255")
}
