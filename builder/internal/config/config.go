// Package config reads the builder's settings from the environment, and checks
// them all before anything starts.
package config

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/userdir"
)

// Config is every setting, with its default filled in.
type Config struct {
	// Address is where MCP is served, as host:port.
	Address string
	// MetricsAddress is empty unless the operator asks for metrics.
	MetricsAddress string
	ReadOnly       bool
	// Toolsets are in lower case, and empty for the default.
	Toolsets []string
	// JournalFolder is where stdio builders and commands keep their journals. It is
	// empty for a builder on HTTP, which remembers in memory or in Redis.
	JournalFolder string
	Chain         Chain
	// Scripts is the folder of deployed validators, if there is one.
	Scripts string
	Module  Module
	Access  Access
	Limits  Limits
	// Redis is nil for a builder that works alone.
	Redis *Redis
	Log   Log
	// RemoteToken is what a relay shows to the remote builder.
	RemoteToken string
}

// Access says who may call, and how to tell callers apart.
type Access struct {
	// Tokens are entries of the form token or label:token.
	Tokens     []string
	TokensFile string
	// Origins is empty if the operator has not chosen any; "*" is every origin.
	Origins        []string
	Hosts          []string
	TrustedProxies []netip.Prefix
}

// Limits bound the work that callers can ask for.
type Limits struct {
	// RatePerMinute is zero for no limit.
	RatePerMinute int
	Calls, Awaits Bound
}

// Bound is how many of something may be under way at once.
type Bound struct{ Total, PerCaller int }

// Log says what is written to stderr.
type Log struct {
	Level slog.Level
	JSON  bool
}

// Transport is how the builder is reached, which decides some defaults.
type Transport bool

// The two transports.
const (
	HTTP  Transport = false
	Stdio Transport = true
)

const maxPort = 65_535

// Load reads every setting. The error has a line for each malformed one.
func Load(source Source, transport Transport) (Config, error) {
	r := &reader{source: source}
	chain := r.chain()
	port := one(r, "PORT", 3000, between(0, maxPort))
	config := Config{
		Address:        net.JoinHostPort(one(r, "HOST", "127.0.0.1", hostName), strconv.Itoa(port)),
		MetricsAddress: one(r, "VECTOR_METRICS_ADDRESS", "", listenAddress),
		ReadOnly:       one(r, "VECTOR_READ_ONLY", false, boolean),
		Toolsets:       many(r, "VECTOR_TOOLSETS", func(name string) (string, error) { return strings.ToLower(name), nil }),
		Chain:          chain,
		Scripts:        one(r, "VECTOR_SCRIPTS_DIR", "", folder),
		Module:         r.module(),
		Access:         r.access(),
		Limits:         r.limits(transport == Stdio || chain.IsDevnet()),
		Redis:          one(r, "VECTOR_REDIS_URL", nil, ParseRedis),
		Log: Log{
			Level: one(r, "VECTOR_LOG_LEVEL", slog.LevelInfo, logLevel),
			JSON:  one(r, "VECTOR_LOG_FORMAT", "text", oneOf("text", "json")) == "json",
		},
		RemoteToken: r.text("VECTOR_REMOTE_TOKEN"),
	}
	if transport == Stdio {
		config.JournalFolder = one(r, "VECTOR_JOURNAL_DIR", userdir.State("vector-builder"), absolutePath)
	}
	return config, errors.Join(r.faults...)
}

func (r *reader) access() Access {
	return Access{
		Tokens:         r.entries("MCP_AUTH_TOKENS"),
		TokensFile:     r.text("MCP_AUTH_TOKENS_FILE"),
		Origins:        many(r, "VECTOR_ALLOWED_ORIGINS", origin),
		Hosts:          many(r, "VECTOR_ALLOWED_HOSTS", hostName),
		TrustedProxies: many(r, "VECTOR_TRUSTED_PROXIES", addressRange),
	}
}

// limits has no default share per caller for a private builder: on stdio there
// is nobody to be fair to, and a devnet spends nobody else's capacity.
func (r *reader) limits(private bool) Limits {
	const defaultRate, defaultPerCaller = 60, 64
	count := between(1, 1_000_000_000)
	bound := func(name string, total int) Bound {
		total = one(r, name, total, count)
		share := min(defaultPerCaller, total)
		if private {
			share = total
		}
		return Bound{Total: total, PerCaller: one(r, name+"_PER_CALLER", share, count)}
	}
	rate := defaultRate
	if private {
		rate = 0
	}
	return Limits{
		RatePerMinute: one(r, "VECTOR_RATE_LIMIT_PER_MINUTE", rate, count),
		Calls:         bound("VECTOR_MAX_CALLS", 512),
		Awaits:        bound("VECTOR_MAX_AWAITS", 1024),
	}
}

// listenAddress keeps a bare port on loopback.
func listenAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "127.0.0.1", text
	}
	if _, err := between(0, maxPort)(port); err != nil {
		return "", errors.New("must be a port, or a host and a port such as 0.0.0.0:9090")
	}
	return net.JoinHostPort(host, port), nil
}

func folder(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", errors.New("must be a folder; vector-builder scripts fetch fills one")
	}
	return path, nil
}

// absolutePath refuses a path that would name another folder in each project.
func absolutePath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errors.New("must be an absolute path")
	}
	return path, nil
}

func logLevel(text string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(text)) != nil {
		return level, errors.New("must be one of debug, info, warn, error")
	}
	return level, nil
}
