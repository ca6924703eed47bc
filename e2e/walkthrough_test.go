//go:build linux

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// readersAnswers is what the walk-through tells its reader to type, by the end of the question.
var readersAnswers = map[string]string{
	"five random words: ": passphrase, "Type it again: ": passphrase, "Passphrase: ": passphrase,
	"to cancel. ": "", "[skip]: ": "approve",
}

// Each sh block runs as it is written, but for the ports. Each line of a text block must
// be among what the block before it printed, in order.
func TestTheWalkthrough(t *testing.T) {
	t.Parallel()
	_, err := exec.LookPath("curl")
	skiptest.Unless(t, err == nil, "curl")
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "walkthrough.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(withFreePorts(t, string(page)), -1)
	require.NotEmpty(t, blocks)

	const endOfBlock = "=== end of block ==="
	script := "set -e\n"
	for _, block := range blocks {
		if block[1] == "sh" {
			script += block[2] + waitForServers(block[2]) + "echo '" + endOfBlock + "'\n"
		}
	}
	printed, output := strings.Split(runAsReader(t, script), endOfBlock), ""
	for _, block := range blocks {
		if block[1] == "sh" {
			output, printed = printed[0], printed[1:]
			continue
		}
		for line := range strings.Lines(block[2]) {
			pattern := regexp.MustCompile(`\w*…`).ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(line)), ".*")
			found := regexp.MustCompile(pattern).FindStringIndex(output)
			require.NotNil(t, found, "the page has\n%sand the commands printed\n%s", line, output)
			output = output[found[1]:]
		}
	}
}

var loopbackPort = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// withFreePorts keeps the page's commands away from whatever else listens on this machine.
func withFreePorts(t *testing.T, page string) string {
	for _, address := range loopbackPort.FindAllString(page, -1) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		page = strings.ReplaceAll(page, address, listener.Addr().String())
	}
	return page
}

// waitForServers stands for the moment that a person takes between two blocks.
func waitForServers(commands string) (script string) {
	for _, match := range regexp.MustCompile(`--listen (\S+)`).FindAllStringSubmatch(commands, -1) {
		script += fmt.Sprintf("until curl -so /dev/null http://%s; do kill -0 $!; sleep 0.1; done\n", match[1])
	}
	return script
}

// runAsReader runs a script on a terminal in a scratch home, answers its questions, and gives the screen.
func runAsReader(t *testing.T, script string) string {
	d := newDesk(t)
	path := "PATH=" + filepath.Dir(harness.Binary(t, "vector-signer")) + ":" + os.Getenv("PATH")
	shell := harness.Command(d.home, []string{path}, "bash", "-c", script)
	terminal, err := pty.Start(shell)
	require.NoError(t, err)
	defer terminal.Close()
	// The shell leads a process group of its own, with the servers that it has started.
	stop := func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	defer time.AfterFunc(5*time.Minute, stop).Stop()
	t.Cleanup(func() {
		stop()
		d.run("lock", "--profile", "practice")
		d.run("lock", "--profile", "supplier")
	})

	var screen strings.Builder
	for display := bufio.NewReader(terminal); ; {
		if _, err := io.CopyN(&screen, display, 1); err != nil {
			break // a closed terminal is an error on Linux
		}
		for question, answer := range readersAnswers {
			if strings.HasSuffix(screen.String(), question) {
				_, err := io.WriteString(terminal, answer+"\r")
				require.NoError(t, err)
			}
		}
	}
	require.NoError(t, shell.Wait(), screen.String())
	return screen.String()
}
