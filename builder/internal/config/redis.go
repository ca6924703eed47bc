package config

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Redis says how to reach a Redis or Valkey server.
type Redis struct {
	// Network and Address are as net.Dial takes them.
	Network, Address   string
	TLS                bool
	Username, Password string
	Database           int
}

// ParseRedis reads a redis://, rediss:// or unix:// URL. No error repeats it, since it may hold a password.
func ParseRedis(text string) (*Redis, error) {
	malformed := errors.New("must be a URL such as redis://host:6379/0, or rediss:// for TLS")
	u, err := url.Parse(text)
	if err != nil || u.Opaque != "" || u.Fragment != "" { // an unescaped # would turn the start of a password into the address
		return nil, malformed
	}
	server, options := &Redis{TLS: u.Scheme == "rediss", Username: u.User.Username()}, u.Query()
	server.Password, _ = u.User.Password()
	database := options.Get("db")
	if options.Del("db"); len(options) > 0 {
		return nil, errors.New("takes no option after ? other than db")
	}
	switch {
	case u.Scheme == "unix" && u.Path != "":
		server.Network, server.Address = "unix", u.Path
	case u.Scheme == "redis" || u.Scheme == "rediss":
		server.Network, server.Address = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "6379"))
		database = cmp.Or(database, strings.Trim(u.Path, "/"))
	default:
		return nil, malformed
	}
	if server.Database, err = strconv.Atoi(cmp.Or(database, "0")); err != nil || server.Database < 0 {
		return nil, malformed
	}
	return server, nil
}
