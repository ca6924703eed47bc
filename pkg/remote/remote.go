// Package remote reads the address of a hosted builder, for the relay that calls
// it and for the set-up that writes it into a client's configuration.
package remote

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// TokenVariable holds the bearer token of a hosted builder.
const TokenVariable = "VECTOR_REMOTE_TOKEN"

// URL completes a bare host with /mcp, and refuses to expose the token, which may
// be empty. Its errors do not quote text.
func URL(text, token string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.Contains(text, " ") {
		return nil, errors.New("must be a URL that starts with http:// or https://")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/mcp"
	}
	address, _ := netip.ParseAddr(u.Hostname())
	if token != "" && u.Scheme != "https" && u.Hostname() != "localhost" && !address.IsLoopback() && !address.IsPrivate() {
		return nil, errors.New(TokenVariable + " would cross the network unencrypted: use an https:// URL")
	}
	return u, nil
}
