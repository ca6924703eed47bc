package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// runCommand discards standard output, which for a large log is hundreds of megabytes.
func runCommand(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return nil
}

// command times a process from start to exit. What prepare does is not timed.
func (b *bench) command(section, line string, prepare func(*side) *exec.Cmd) {
	b.ourRow(section, "`"+line+"`", func(s *side) *job {
		var cmd *exec.Cmd
		return &job{before: func() { cmd = prepare(s) }, run: func() error { return runCommand(cmd) }}
	})
}

// logCommands are those that open the audit log.
func (b *bench) logCommands(section string, h *history) {
	owner := func(s *side, line string) *exec.Cmd {
		harness.Check(b.t, runCommand(s.signerIn(h.home(s)))) // a server imports the log, which a reader would not keep
		return s.signerIn(h.home(s), strings.Fields(line)...)
	}
	for _, line := range []string{"status", "doctor", "log --last 20", "log", "log verify"} {
		b.command(section, "vector-signer "+line, func(s *side) *exec.Cmd { return owner(s, line) })
	}
	for _, line := range []string{"decode", "sign"} {
		b.command(section, "vector-signer "+line, func(s *side) *exec.Cmd {
			cmd := owner(s, line)
			cmd.Stdin = strings.NewReader(fenced(b.freshPayment(5 * ap3x)))
			return cmd
		})
	}
	for _, line := range []string{"approve --yes", "deny"} {
		b.command(section, "vector-signer "+line, func(s *side) *exec.Cmd {
			overLimit, sign := b.freshPayment(2*mostPerPayment), owner(s, "sign")
			sign.Stdin = strings.NewReader(fenced(overLimit))
			_ = sign.Run() // if it is not held, the timed command fails
			return owner(s, line+" "+overLimit.Get("txHash").String())
		})
	}
	for _, lines := range [][2]string{{"resume", "pause"}, {"pause", "resume"}} {
		b.command(section, "vector-signer "+lines[1], func(s *side) *exec.Cmd {
			harness.Check(b.t, runCommand(owner(s, lines[0])))
			return owner(s, lines[1])
		})
	}
}

func (b *bench) importCommand(h *history) {
	b.ourRow(largeCommands, "`vector-signer`, importing a JSON log of 100,000 records", func(s *side) *job {
		var home string
		return &job{
			before: func() { home = (&history{records: h.records, today: h.today}).home(s) },
			run:    func() error { return runCommand(s.signerIn(home)) },
			after:  func() { harness.Check(b.t, os.RemoveAll(home)) },
		}
	})
}

func (b *bench) otherCommands() {
	const section = smallCommands
	b.command(section, "vector-signer unlock", func(*side) *exec.Cmd {
		harness.Check(b.t, runCommand(b.agent.Owner("lock")))
		return b.agent.Owner("unlock", "--passphrase-file", passphraseFile)
	})
	for _, line := range []string{"init --store file --mnemonic-out words", "setup cursor --network devnet", "completion bash", "--version"} {
		b.command(section, "vector-signer "+line, func(s *side) *exec.Cmd {
			return harness.Command(b.t.TempDir(), nil, s.signerCommand[0], strings.Fields(line)...)
		})
	}
	b.command(section, "vector-signer address", func(s *side) *exec.Cmd { return s.signerIn(b.t.TempDir(), "address") })
	b.command(section, "vector-signer log reset", func(s *side) *exec.Cmd {
		home := b.t.TempDir()
		harness.Check(b.t, os.WriteFile(logIn(home), []byte("damaged"), 0o600))
		return s.signerIn(home, "log", "reset")
	})
	b.ourRow(section, "`vector-signer connect`, to the first `tools/list`", func(s *side) *job {
		home := b.t.TempDir()
		socket := filepath.Join(home, "socket")
		server := harness.Start(b.t, s.signerIn(home, "serve", "--socket", socket))
		for deadline := time.Now().Add(time.Minute); !strings.Contains(server.Log(), "listening"); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				b.t.Fatalf("the signer does not listen:\n%s", server.Log())
			}
		}
		return starting(func(*side) *harness.Client {
			return harness.ConnectStdio(b.t, s.signerIn(home, "connect", "--socket", socket))
		})(s)
	})
	for _, line := range []string{"doctor", "health", "scripts fetch scripts", "token label", "completion bash", "--version"} {
		b.command(section, "vector-builder "+line, func(s *side) *exec.Cmd {
			cmd := s.builderAt(b.chain.URL, strings.Fields(line)...)
			_, port, _ := strings.CutLast(strings.TrimSuffix(s.builder.Process.URL, "/mcp"), ":")
			cmd.Env = append(cmd.Env, "PORT="+port)
			return cmd
		})
	}
	b.ourRow(section, "`vector-builder devnet`, until it listens", func(*side) *job {
		var devnet *harness.Process
		return &job{run: func() error { devnet = harness.StartChain(b.t, "0").Process; return nil }, after: func() { devnet.Kill() }}
	})
}
