package service

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/socket"
	"github.com/vectormcp/vector-mcp/signer/internal/tools"
)

// Client reaches the service of one profile. It connects afresh for each request, so a
// lock or an unlock needs no restart.
type Client struct{ Config config.Config }

// ErrLocked gives the failure with the code Locked.
func (c Client) ErrLocked() error {
	return fault.New(Locked, "the wallet is locked. Its owner unlocks it, in their own terminal, with:\n    %s", c.Config.Command("unlock"))
}

var errSilent = errors.New("the service did not answer")

func (c Client) silent(cause error) error {
	return fault.New(Locked, "the unlocked wallet does not answer on %s: it may be suspended, or have just been locked. Try again. If that fails, its owner runs `%s` and then:\n    %s",
		c.Config.Socket, c.Config.Command("lock"), c.Config.Command("unlock")).Because(errors.Join(errSilent, cause))
}

func (c Client) dial() (conn *net.UnixConn, err error) {
	err = byShortName(c.Config.Socket, func(name string) (err error) { conn, err = socket.Dial(name); return err })
	if errors.Is(err, socket.NotRunning) || errors.Is(err, fs.ErrNotExist) {
		return nil, c.ErrLocked()
	} else if err != nil {
		return nil, c.silent(err)
	}
	return conn, nil
}

// Process gives the id of the service's process, or zero if the wallet is locked.
func (c Client) Process() (int, error) {
	conn, err := c.dial()
	if errors.Is(err, errSilent) {
		return 0, err
	} else if conn == nil {
		return 0, nil // nothing listens
	}
	defer conn.Close()
	peer, err := socket.PeerOf(conn)
	if err != nil || peer.Process <= 0 {
		return 0, fmt.Errorf("the process behind %s cannot be seen from here. Removing that file locks the wallet", c.Config.Socket)
	}
	return peer.Process, nil
}

// Lock ends the service, and reports whether there was one. It does not ask, so it works
// on one that is busy or suspended. No kill loses a record.
func (c Client) Lock() (wasUnlocked bool, err error) {
	id, err := c.Process()
	if id > 0 {
		err = kill(id)
	}
	hidden, notEnded := endNamedService(c.Config)
	wasUnlocked = id > 0 || hidden
	// Without its socket a service signs no more, even if it could not be ended.
	if removed := os.Remove(c.Config.Socket); !errors.Is(removed, fs.ErrNotExist) {
		return wasUnlocked || err != nil, cmp.Or(removed, notEnded)
	}
	return wasUnlocked, notEnded
}

func (c Client) ask(compose func(hello) request) (answer reply, err error) {
	conn, err := c.dial()
	if err != nil {
		return answer, err
	}
	defer conn.Close()
	if err := exchange(conn, compose, &answer); err != nil {
		return answer, c.silent(err)
	}
	return answer, answer.err()
}

func exchange(conn net.Conn, compose func(hello) request, answer *reply) error {
	lines := bufio.NewReader(conn)
	if err := socket.AwaitGreeting(conn, lines); err != nil {
		return err
	}
	var greeting hello
	replies := receiver(lines)
	if err := errors.Join(conn.SetDeadline(time.Now().Add(workTime)), json.UnmarshalDecode(replies, &greeting)); err != nil {
		return err
	}
	if greeting.Version != protocolVersion {
		return socket.NotASigner
	}
	if err := send(conn, compose(greeting)); err != nil {
		return err
	}
	return json.UnmarshalDecode(replies, answer)
}

// Sign is signing.Signer.Sign for the command line.
func (c Client) Sign(r signing.Request) (signing.Decision, error) {
	answer, err := c.ask(func(hello) request { return request{Sign: &r} })
	return *cmp.Or(answer.Decision, &signing.Decision{}), err
}

// Restrict gives a restriction to the service or, failing that, leaves it beside log.
func (c Client) Restrict(r audit.Restriction, log *audit.Log) error {
	_, err := c.ask(func(hello) request { return request{Restrict: &r} })
	if fault.CodeOf(err) != Locked {
		return err
	}
	if failed := log.Leave(r); failed != nil || !errors.Is(err, errSilent) {
		return failed
	}
	return fault.New(Locked, "your request takes effect, and waits beside %s. But %v", log.Path(), err)
}

// Do carries out an owner's act: through the service, or in this process if the wallet is locked.
func Do(w Wallet, act signing.Act) error {
	encoded, err := json.Marshal(act)
	if err != nil {
		return err
	}
	_, err = Client{w.Config}.ask(func(greeting hello) request {
		return request{Act: encoded, Proof: w.ownersProof(greeting.Challenge, encoded)}
	})
	// An approval would not outlast the next unlock.
	if fault.CodeOf(err) != Locked || errors.Is(err, errSilent) || act.Approve != nil {
		return err
	}
	log := audit.New(w.Config, nil)
	defer log.Close()
	if err := log.Open(); err != nil {
		return err
	}
	if err := log.Guard(w.LogSecret()); err != nil {
		return err
	}
	return signing.Owner{Log: log}.Do(act)
}

// Tools gives the agent's tools, each of which calls the service. If that cannot be
// reached, those that need no key answer from the state that read gives.
func (c Client) Tools(read func() *signing.WalletState) []tool.Tool {
	all := tools.All(&signing.Signer{})
	for i, t := range all {
		all[i].Call = func(ctx context.Context, arguments []byte) (tool.Result, error) {
			answer, err := c.ask(func(hello) request { return request{Tool: t.Name, Arguments: arguments} })
			if fault.CodeOf(err) == Locked {
				if local, keyless := named(tools.Keyless(read()), t.Name); keyless {
					return local.Call(ctx, arguments)
				}
			}
			if err != nil {
				return nil, err
			}
			return forwarded{*cmp.Or(answer.Result, &toolResult{})}, nil
		}
	}
	return all
}
