package clients

import (
	"encoding/json/jsontext"
	"errors"
	"maps"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/remote"
)

// The names under which the servers are registered.
const (
	BuilderName = "vector-builder"
	SignerName  = "vector-signer"
)

const networkVariable = "VECTOR_NETWORK"

// Plan says what the client is to start. Paths are absolute.
type Plan struct {
	Client Client
	// Network may be empty for the one set up before, or else testnet.
	Network string

	Builder string
	// Remote is the URL of a hosted builder, to be used instead of a local one.
	Remote string
	Token  string

	Signer    string
	SignerEnv map[string]string
	// Socket is where a signer of another OS user listens, to be used instead.
	Socket string

	// Local lets a local program take the place of an earlier Remote or Socket.
	Local bool
}

// mayReplace keeps a forgotten flag from changing the chain or the wallet, and
// from giving up the signer's isolation.
func (p Plan) mayReplace(builder, signer server) error {
	switch {
	case p.Local:
		return nil
	case p.Socket == "" && slices.Contains(signer.Args, "connect"):
		return errors.New("its signer runs as another OS user; give --socket again to keep that, or --local to replace it")
	case p.Remote == "" && (builder.URL != "" || slices.Contains(builder.Args, "--remote")):
		return errors.New("its builder is a remote one; give --remote again to keep that, or --local to replace it")
	default:
		return nil
	}
}

// NeedsBuilder reports whether the client will start the builder's program.
// Claude Desktop starts only stdio servers, so there it relays to a remote one.
func (p Plan) NeedsBuilder() bool { return p.Remote == "" || p.Client == ClaudeDesktop }

// server is an entry of mcpServers.
type server struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Other   jsontext.Value    `json:",embed"`
}

func (p Plan) builder() server {
	if p.Remote == "" {
		return p.stdio(p.Builder, map[string]string{networkVariable: p.Network}, "--stdio")
	}
	if p.NeedsBuilder() {
		relay := p.stdio(p.Builder, nil, "--stdio", "--remote", p.Remote)
		if p.Token != "" {
			relay.Env = map[string]string{remote.TokenVariable: p.Token}
		}
		return relay
	}
	hosted := server{Type: "http", URL: p.Remote}
	if p.Token != "" {
		hosted.Headers = map[string]string{"Authorization": "Bearer " + p.Token}
	}
	return hosted
}

func (p Plan) signer() server {
	if p.Socket != "" {
		return p.stdio(p.Signer, nil, "connect", "--socket", p.Socket)
	}
	return p.stdio(p.Signer, merged(p.SignerEnv, map[string]string{networkVariable: p.Network}))
}

func (p Plan) stdio(command string, env map[string]string, args ...string) server {
	entry := server{Command: command, Args: args, Env: env}
	if p.Client != ClaudeDesktop {
		entry.Type = "stdio"
	}
	return entry
}

// over keeps what the user added to the earlier entry: dropping a spending limit
// would loosen it unseen. Credentials are kept only for the same builder.
func (s server) over(earlier server) server {
	s.Other = earlier.Other
	if s.Command != "" {
		inherited := maps.Clone(earlier.Env)
		if !slices.Equal(s.Args, earlier.Args) {
			delete(inherited, remote.TokenVariable)
		}
		s.Env = merged(inherited, s.Env)
	}
	if s.URL == earlier.URL {
		s.Headers = merged(earlier.Headers, s.Headers)
	}
	return s
}

// keptIn names the variables of result that s did not ask for.
func (s server) keptIn(result server) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(result.Env)), func(name string) bool {
		_, asked := s.Env[name]
		return asked
	})
}

func merged(base, overrides map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, overrides)
	return all
}
