package outbound

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// addressRanges is parsed on first use, to keep start-up short.
var addressRanges = sync.OnceValue(func() (ranges struct {
	reserved          []netip.Prefix
	globalIPv6, nat64 netip.Prefix
}) {
	for text := range strings.FieldsSeq(`
		0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		168.63.129.16/32
		2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		ranges.reserved = append(ranges.reserved, netip.MustParsePrefix(text))
	}
	ranges.globalIPv6, ranges.nat64 = netip.MustParsePrefix("2000::/3"), netip.MustParsePrefix("64:ff9b::/96")
	return ranges
})

// IsPublic reports whether an address belongs to the public internet. An IPv4 address
// that is mapped or translated into IPv6 is judged as itself. Tunnelled ones (6to4,
// Teredo) are not public, and neither is 168.63.129.16, which Azure keeps for its hosts.
func IsPublic(address netip.Addr) bool {
	ranges := addressRanges()
	if address = address.Unmap(); ranges.nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	// No prefix contains an address that is invalid or has a zone.
	return (address.Is4() || ranges.globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(ranges.reserved, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Rule says where a stranger's URL may lead.
type Rule struct {
	// Loopback also allows this machine, over HTTP too. It is for a devnet alone.
	Loopback bool
}

// Allows reports whether a connection may be made to the address.
func (r Rule) Allows(address netip.Addr) bool {
	return IsPublic(address) || r.Loopback && address.Unmap().IsLoopback()
}

// CheckURL says why a URL is refused by its text alone, without repeating it. A name
// that leads to a private address is caught later, when connecting.
func (r Rule) CheckURL(text string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || strings.ContainsFunc(text, unicode.IsSpace) {
		return errors.New("is not a URL that starts with https:// and has no spaces")
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	if host == "localhost" {
		host = "127.0.0.1"
	}
	address, _ := netip.ParseAddr(host)
	switch {
	case parsed.User != nil:
		return errors.New("must not hold a user name or a password")
	case address.IsValid() && !r.Allows(address):
		return errPrivate
	case parsed.Scheme == "https", parsed.Scheme == "http" && address.Unmap().IsLoopback():
		return nil
	default:
		return errors.New("must start with https://")
	}
}

var errPrivate = errors.New("leads to a private or reserved address")
