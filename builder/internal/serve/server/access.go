package server

import (
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// checkHost stops DNS rebinding, in which a hostile site's name is pointed at this
// machine. An IP address cannot be rebound. Without a list of names, only
// connections to loopback are guarded: on a network, any name may be the right one.
func (s *Server) checkHost(r *http.Request) *fault.Error {
	host, allowed := hostOf(r.Host), s.config.Access.Hosts
	if host == "localhost" || addressOf(host).IsValid() || slices.Contains(allowed, host) {
		return nil
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if len(allowed) == 0 && local != nil && !local.IP.IsLoopback() {
		return nil
	}
	return fault.New(ForbiddenHost, "This builder does not answer to that host name. Its operator can list the name in VECTOR_ALLOWED_HOSTS.")
}

// checkOrigin enforces the operator's list of origins, and answers CORS for a
// page that passes.
func (s *Server) checkOrigin(header http.Header, origin string) *fault.Error {
	header.Set("Vary", "Origin")
	allowed := s.config.Access.Origins
	switch {
	case origin == "":
		return nil
	case len(allowed) == 0 || slices.Contains(allowed, "*"):
		header.Set("Access-Control-Allow-Origin", "*")
	case slices.Contains(allowed, origin):
		header.Set("Access-Control-Allow-Origin", origin)
	default:
		return fault.New(ForbiddenOrigin, "This builder does not answer pages of that origin. Its operator can list it in VECTOR_ALLOWED_ORIGINS.")
	}
	header.Set("Access-Control-Expose-Headers", "X-Request-ID, WWW-Authenticate, Retry-After")
	return nil
}

func answerPreflight(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
}

// identify fills in who is calling.
func (s *Server) identify(r *http.Request, who *request) *fault.Error {
	access := s.config.Access
	if !s.config.Tokens.Open() {
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		label, found := s.config.Tokens.Label(strings.TrimSpace(secret))
		if !found || !strings.EqualFold(scheme, "Bearer") {
			return fault.New(Unauthorized, "This builder needs a valid token, sent as the header Authorization: Bearer <token>.")
		}
		who.caller = tool.Caller{ID: "token:" + label, Trusted: true}
		return nil
	}
	// Any site that the user visits can post from the user's own address. It must not
	// spend their limits, steer their coin selection or upload with their credentials.
	origin := r.Header.Get("Origin")
	foreignPage := origin != "" && !isLocalPage(origin) && !slices.Contains(access.Origins, origin)
	if foreignPage && len(access.Origins) == 0 {
		who.caller.ID, who.queryOnly = "web:"+who.caller.ID, true
	}
	who.caller.Trusted = !foreignPage && isFromThisMachine(r, access.TrustedProxies)
	return nil
}

func isProxyHeader(name string) bool {
	return name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-")
}

// isFromThisMachine is false at any sign of a proxy, since a proxy on this machine
// connects from loopback too. Left to its defaults, nginx shows only by its HTTP/1.0.
func isFromThisMachine(r *http.Request, proxies []netip.Prefix) bool {
	peer := addressOf(r.RemoteAddr)
	return peer.IsLoopback() && isLoopbackHost(r.Host) && r.ProtoAtLeast(1, 1) && !isProxy(peer, proxies) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(r.Header)), isProxyHeader)
}

func isProxy(address netip.Addr, proxies []netip.Prefix) bool {
	return slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

func isLoopbackHost(authority string) bool {
	return hostOf(authority) == "localhost" || addressOf(authority).IsLoopback()
}

func isLocalPage(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && isLoopbackHost(u.Host)
}

// clientOf names the nearest hop that is not a trusted proxy. Each proxy appends
// its peer to X-Forwarded-For, so whatever is left of that hop is the client's own claim.
func clientOf(r *http.Request, proxies []netip.Prefix) string {
	client := addressOf(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for isProxy(client, proxies) {
		comma := strings.LastIndexByte(hops, ',')
		hop := addressOf(hops[comma+1:])
		if !hop.IsValid() {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	if client.Is6() {
		// One subscriber has a whole /64.
		return netip.PrefixFrom(client, 64).Masked().String()
	}
	return client.String()
}

func hostOf(authority string) string {
	authority = strings.TrimSpace(authority)
	if host, _, err := net.SplitHostPort(authority); err == nil {
		authority = host
	}
	return strings.ToLower(strings.Trim(authority, "[]"))
}

// addressOf gives the zero address for anything but an IP address with an optional port.
func addressOf(authority string) netip.Addr {
	address, _ := netip.ParseAddr(hostOf(authority))
	return address.Unmap().WithZone("")
}
