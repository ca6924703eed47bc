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

// until times a process from its start until it has logged some words.
func (b *bench) until(section, name, words string, prepare func(*side) *exec.Cmd) {
	b.ourRow(section, name, func(s *side) *job {
		var cmd *exec.Cmd
		var process *harness.Process
		return &job{
			before: func() { cmd = prepare(s) },
			run:    func() error { process = b.startUntil(cmd, words); return nil },
			after:  func() { process.Kill() },
		}
	})
}

func (b *bench) startUntil(cmd *exec.Cmd, words string) *harness.Process {
	process := harness.Start(b.t, cmd)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(process.Log(), words); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s logs no %q:\n%s", cmd, words, process.Log())
		}
	}
	return process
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
	hold := func(s *side) (txHash string) {
		overLimit, sign := b.freshPayment(2*mostPerPayment), owner(s, "sign")
		sign.Stdin = strings.NewReader(fenced(overLimit))
		_ = sign.Run() // if it is not held, the timed command fails
		return overLimit.Get("txHash").String()
	}
	for _, line := range []string{"approve --yes", "deny"} {
		b.command(section, "vector-signer "+line, func(s *side) *exec.Cmd { return owner(s, line+" "+hold(s)) })
	}
	b.until(section, "`vector-signer watch`, until it reports a hold", "notified", func(s *side) *exec.Cmd {
		hold(s)
		return s.signerIn(h.home(s), "watch", "--exec", "echo notified")
	})
	for _, lines := range [][2]string{{"resume", "pause"}, {"pause", "resume"}} {
		b.command(section, "vector-signer "+lines[1], func(s *side) *exec.Cmd {
			harness.Check(b.t, runCommand(owner(s, lines[0])))
			return owner(s, lines[1])
		})
	}
}

// sealedCommands leave the wallet locked, and its log in another place.
func (b *bench) sealedCommands(section string, h *history) {
	h.sealed = true
	owner := func(s *side, args ...string) *exec.Cmd {
		return s.signerIn(h.home(s), append(args, "--passphrase-file", passphraseFile)...)
	}
	b.command(section, "vector-signer passphrase", func(s *side) *exec.Cmd {
		return owner(s, "passphrase", "--new-passphrase-file", passphraseFile)
	})
	b.command(section, "vector-signer policy accept", func(s *side) *exec.Cmd {
		cmd := owner(s, "policy", "accept")
		cmd.Env = append(cmd.Env, fmt.Sprint("VECTOR_SIGNER_SPEND_LIMIT_PER_TX=", b.next()))
		return cmd
	})
	b.command(section, "vector-signer unlock", func(s *side) *exec.Cmd {
		harness.Check(b.t, runCommand(s.signerIn(h.home(s), "lock")))
		return owner(s, "unlock")
	})
	b.command(section, "vector-signer lock", func(s *side) *exec.Cmd {
		harness.Check(b.t, runCommand(owner(s, "unlock")))
		return s.signerIn(h.home(s), "lock")
	})
	b.command(section, "vector-signer log move", func(s *side) *exec.Cmd {
		to := logIn(b.t.TempDir())
		cmd := owner(s, "log", "move", to)
		cmd.Env = append(cmd.Env, "VECTOR_SIGNER_AUDIT_LOG_PATH="+to)
		return cmd
	})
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
	const initialise = "init --store file --mnemonic-out words"
	b.command(section, "vector-signer seal", func(*side) *exec.Cmd {
		owner := b.ownerOf(b.t.TempDir())
		harness.Check(b.t, runCommand(owner(strings.Fields(initialise)...)))
		return owner("seal", "--passphrase-file", passphraseFile)
	})
	for _, line := range []string{initialise, "setup cursor --network devnet", "completion bash", "--version"} {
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
	b.until(section, "`vector-signer serve`, until it listens", "listening", func(s *side) *exec.Cmd {
		home := b.t.TempDir()
		return s.signerIn(home, "serve", "--socket", filepath.Join(home, "socket"))
	})
	b.ourRow(section, "`vector-signer connect`, to the first `tools/list`", func(s *side) *job {
		home := b.t.TempDir()
		socket := filepath.Join(home, "socket")
		b.startUntil(s.signerIn(home, "serve", "--socket", socket), "listening")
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
