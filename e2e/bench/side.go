package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	allTools, defaultTools = "VECTOR_TOOLSETS=all", "VECTOR_TOOLSETS=default"
	mostPerPayment         = 1000 * ap3x
)

// side is one builder and one signer. Another's results may be text only, so rows read
// the labels that both print.
type side struct {
	*bench
	index                         int
	chain                         harness.Devnet
	builderCommand, signerCommand []string

	builder, signer *harness.Client
	// distant is a second builder, whose upstreams are behind the trip gauge.
	distant *harness.Client
	// shortHandOff is whether the signer takes a body in place of a transaction.
	shortHandOff bool
	offered      map[string]bool
}

func (b *bench) addSide(builder, signer []string) {
	s := &side{bench: b, index: len(b.sides), chain: b.chain, builderCommand: builder, signerCommand: signer, offered: map[string]bool{}}
	s.builder, s.distant, s.signer = s.startBuilder(b.chain.URL, allTools), s.startBuilder(b.gauge.url, allTools), s.startSigner(b.t.TempDir())
	for _, tool := range append(s.builder.Tools(), s.signer.Tools()...) {
		s.offered[tool.Name] = true
		if tool.Name == signTool {
			_, s.shortHandOff = tool.InputSchema.Properties["txBody"]
		}
	}
	b.sides = append(b.sides, s)
}

func (s *side) builderAt(upstream string, args ...string) *exec.Cmd {
	env := append(harness.Upstreams(upstream), "VECTOR_NETWORK=devnet", "PORT=0", "VECTOR_RATE_LIMIT_PER_MINUTE=1000000")
	cmd := harness.Command(s.t.TempDir(), env, s.builderCommand[0], s.builderCommand[1:]...)
	cmd.Args = append(cmd.Args, args...)
	return cmd
}

func (s *side) startBuilder(upstream, toolsets string) *harness.Client {
	cmd := s.builderAt(upstream)
	cmd.Env = append(cmd.Env, toolsets)
	process := harness.Serve(s.t, cmd)
	client := harness.ConnectHTTP(s.t, process.URL)
	client.Process = process
	return client
}

func (s *side) signerIn(home string, args ...string) *exec.Cmd {
	env := signerSettings(home)
	if !s.sealed[home] {
		env = append(env, "VECTOR_SIGNER_MNEMONIC="+s.mnemonic)
	}
	cmd := harness.Command(home, env, s.signerCommand[0], s.signerCommand[1:]...)
	cmd.Args = append(cmd.Args, args...)
	return cmd
}

func (s *side) startSigner(home string) *harness.Client {
	return harness.ConnectStdio(s.t, s.signerIn(home))
}

func signerSettings(home string) []string {
	return []string{
		"VECTOR_NETWORK=devnet", "VECTOR_SIGNER_AUDIT_LOG_PATH=" + logIn(home),
		fmt.Sprintf("VECTOR_SIGNER_SPEND_LIMIT_PER_TX=%d", mostPerPayment), fmt.Sprintf("VECTOR_SIGNER_SPEND_LIMIT_DAILY=%d", 100*fortune),
	}
}

func logIn(home string) string { return filepath.Join(home, "audit") }

// call fails unless the text has what is wanted: a failure need not set isError.
func (s *side) call(server *harness.Client, tool string, args harness.Args, want string) (harness.Result, error) {
	s.report.timed[tool] = true
	result := server.Call(tool, args)
	if result.IsError || !strings.Contains(result.Text, want) {
		return result, fmt.Errorf("%s gave no %q: %.600s", tool, want, result.Text)
	}
	return result, nil
}

// must is call for a step that is not timed.
func (s *side) must(server *harness.Client, tool string, args harness.Args, want string) harness.Result {
	result, err := s.call(server, tool, args, want)
	harness.Check(s.t, err)
	return result
}

// toSigner is what a model copies from a build.
func (s *side) toSigner(built harness.Result) harness.Args {
	if s.shortHandOff {
		return harness.HandOff(built)
	}
	return harness.Args{"txCbor": fenced(built)}
}

// toBuilder is what a model copies from a signature.
func (s *side) toBuilder(signed harness.Result) harness.Args {
	if s.shortHandOff {
		return harness.Args{"txHash": signed.Get("txHash").String(), "witness": signed.Get("witness").String()}
	}
	return harness.Args{"signedTxCbor": fenced(signed)}
}

// fenced is the transaction in a result's text.
func fenced(result harness.Result) string {
	_, rest, _ := strings.Cut(result.Text, "```")
	block, _, _ := strings.Cut(rest, "```")
	return strings.TrimSpace(block)
}
