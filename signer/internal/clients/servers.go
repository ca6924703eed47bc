package clients

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/remote"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// The names under which the servers are registered. The builder's is short because some
// clients allow 64 characters for a server's name and a tool's together.
const (
	BuilderName = "vector"
	SignerName  = "vector-signer"
)

// BuilderProgram is also the name under which the first release registered the builder.
const BuilderProgram = "vector-builder"

const networkVariable = "VECTOR_NETWORK"

// Plan says what the client is to start. Paths are absolute.
type Plan struct {
	Client Client
	// Network may be empty for the one set up before, or else testnet.
	Network string

	Builder string
	// Remote is the URL of a hosted builder, to be used instead of a local one.
	Remote     string
	Token      string
	BuilderEnv map[string]string

	Signer    string
	Profile   string
	SignerEnv map[string]string
	// Socket is where a signer of another OS user listens, to be used instead.
	Socket string

	// Local lets a local program take the place of an earlier Remote, Socket or Profile.
	Local bool
}

// mayReplace keeps a forgotten flag from changing the chain or the wallet, and
// from giving up the signer's isolation.
func (p Plan) mayReplace(builder, signer server) error {
	switch {
	case p.Local:
		return nil
	case builder.Command != "" && !strings.Contains(filepath.Base(builder.Command), BuilderProgram) && builder.name == BuilderName:
		return errors.New("its server " + BuilderName + " is another program; rename that entry, or give --local to replace it")
	case p.Profile == "" && p.Socket == "" && signer.flag("--profile") != "":
		return errors.New("its signer uses a profile; give --profile again to keep that, or --local for the main wallet")
	case p.Socket == "" && slices.Contains(signer.Args, "connect"):
		return errors.New("its signer runs as another OS user; give --socket again to keep that, or --local to replace it")
	case p.Remote == "" && builder.remote() != "":
		return errors.New("its builder is a remote one; give --remote again to keep that, or --local to replace it")
	default:
		return nil
	}
}

// server is an entry of mcpServers.
type server struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Other   jsontext.Value    `json:",embed"`

	// name is the one under which the file has it.
	name string
}

func (s server) flag(name string) string {
	if i := slices.Index(s.Args, name); i >= 0 && i+1 < len(s.Args) {
		return s.Args[i+1]
	}
	return ""
}

// remote gives the URL of the hosted builder that an entry uses, directly or through a relay.
func (s server) remote() string { return cmp.Or(s.URL, s.flag("--remote")) }

// HoldsKey reports whether a signer's variables have its key itself. The builder cannot
// call such a signer, since it would have to be given them.
func HoldsKey(env map[string]string) bool {
	return env[keys.EnvMnemonic] != "" || env[keys.EnvPrivateKey] != ""
}

// builder calls the signer whose entry has signerEnv. It starts that signer with its own
// variables, so it needs the same ones: without a limit, it would sign more.
func (p Plan) builder(signerEnv map[string]string) server {
	args, env := []string{"--stdio"}, merged(p.BuilderEnv, map[string]string{networkVariable: p.Network})
	if p.Remote != "" {
		args = append(args, "--remote", p.Remote)
	}
	if p.Token != "" {
		env[remote.TokenVariable] = p.Token
	}
	if p.Socket != "" {
		args = append(args, "--signer-socket", p.Socket)
	} else if !HoldsKey(signerEnv) {
		args, env = slices.Concat(args, []string{"--signer", p.Signer}, p.profileArgs()), merged(signerEnv, env)
	}
	return p.stdio(p.Builder, env, args...)
}

func (p Plan) signer() server {
	if p.Socket != "" {
		return p.stdio(p.Signer, nil, "connect", "--socket", p.Socket)
	}
	return p.stdio(p.Signer, merged(p.SignerEnv, map[string]string{networkVariable: p.Network}), p.profileArgs()...)
}

func (p Plan) profileArgs() []string {
	if p.Profile == "" {
		return nil
	}
	return []string{"--profile", p.Profile}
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
	inherited := merged(earlier.Env, nil)
	if token, found := strings.CutPrefix(earlier.Headers["Authorization"], "Bearer "); found {
		inherited[remote.TokenVariable] = token
	}
	if s.remote() != earlier.remote() {
		delete(inherited, remote.TokenVariable)
	}
	s.Env = merged(inherited, s.Env)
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
