package harness

import (
	"os"
	"os/exec"
	"slices"
)

// Beside prepares vector-builder as the signer's own user runs it, so that both share
// a home. Unless env names upstreams, it embeds a devnet.
func (s Signer) Beside(env []string, args ...string) *exec.Cmd {
	defaults := []string{"VECTOR_TOOLSETS=all", "VECTOR_SCRIPTS_DIR=" + os.Getenv("VECTOR_SCRIPTS_DIR"), "TMPDIR=" + s.Home}
	return Command(s.Home, slices.Concat(s.Env, defaults, env), Binary(s.t, "vector-builder"), args...)
}

// Courier serves a stdio builder that starts a signer with this one's key and log.
func (s Signer) Courier(env []string, args ...string) Builder {
	s.t.Helper()
	return Builder{ConnectStdio(s.t, s.Beside(env, append([]string{"--stdio", "--signer", Binary(s.t, "vector-signer")}, args...)...))}
}
