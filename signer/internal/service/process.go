package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/socket"
)

// Command is the argument with which the program runs as the service.
const Command = "service"

// Start runs the service as a process of its own, and returns once that is ready. The key
// goes to it over a private channel, and only after it has hidden its memory.
func Start(w Wallet) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, Command)
	// Of the environment it needs only a place for an unnamed file, on macOS and Windows.
	cmd.Dir, cmd.Env = w.Config.Dir, []string{"TMPDIR=" + os.TempDir(), "TMP=" + os.TempDir()}
	channel, err := startDetached(cmd)
	if err != nil {
		return err
	}
	defer channel.Close()
	var hidden, ready reply
	replies := receiver(channel)
	if err = json.UnmarshalDecode(replies, &hidden); err == nil && hidden.err() == nil {
		if err = send(channel, w); err == nil {
			err = json.UnmarshalDecode(replies, &ready)
		}
	}
	if err != nil {
		return fmt.Errorf("the service ended as it started: %w", err)
	}
	return cmp.Or(hidden.err(), ready.err(), cmd.Process.Release())
}

// Run is the other end of Start. It serves until the wallet is locked.
func Run(ctx context.Context, in io.Reader, out io.Writer) error {
	err := confine.HideMemory()
	if err := cmp.Or(send(out, replyOf(reply{}, err)), err); err != nil {
		return err
	}
	var w Wallet
	if json.UnmarshalDecode(receiver(in), &w) != nil {
		return errors.New("only `vector-signer unlock` starts the service")
	}
	serve, err := listen(w)
	if err := cmp.Or(send(out, replyOf(reply{}, err)), err); err != nil {
		return err
	}
	return serve(ctx)
}

func listen(w Wallet) (serve func(context.Context) error, err error) {
	release, err := becomeOnlyService(w.Config)
	if err != nil {
		return nil, err
	}
	s, err := open(w)
	if err != nil {
		return nil, err
	}
	path := w.Config.Socket
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	var listener *socket.Listener
	if err := byShortName(path, func(name string) (err error) { listener, err = socket.Listen(name, nil); return err }); err != nil {
		return nil, err
	}
	listener.KeepFile()
	made, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if _, err := confine.Apply(confine.Access{Write: []string{filepath.Dir(s.log.Path())}}); err != nil {
		return nil, err
	}
	// A service that the owner's lock and pause cannot find must not go on signing.
	findable := func() bool {
		now, err := os.Lstat(path)
		return err == nil && os.SameFile(made, now)
	}
	serve = func(ctx context.Context) error {
		defer release()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		go func() {
			for ctx.Err() == nil && findable() {
				time.Sleep(time.Second)
			}
			stop()
		}()
		return listener.Accept(ctx, func(ctx context.Context, conn *net.UnixConn) error { return s.converse(ctx, conn, findable) })
	}
	return serve, signing.Owner{Log: s.log}.Unlock()
}

func (s *service) converse(ctx context.Context, conn net.Conn, findable func() bool) (err error) {
	// A request that the code did not foresee must not lock the wallet for everyone.
	defer func() {
		if cause := recover(); cause != nil {
			err = send(conn, replyOf(reply{}, fmt.Errorf("panic: %v", cause)))
		}
	}()
	greeting := hello{Version: protocolVersion}
	rand.Read(greeting.Challenge[:])
	if err := errors.Join(conn.SetDeadline(time.Now().Add(patience)), send(conn, greeting)); err != nil {
		return err
	}
	var r request
	if err := json.UnmarshalDecode(receiver(conn), &r); err != nil || !findable() {
		return err
	}
	answer := replyOf(s.answer(ctx, greeting.Challenge, r))
	return errors.Join(conn.SetDeadline(time.Now().Add(patience)), send(conn, answer))
}
