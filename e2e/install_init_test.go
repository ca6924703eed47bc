//go:build linux

package e2e

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// atTerminal runs a command on a terminal with its output redirected, and types
// keys at the prompt. It returns what the terminal showed, too.
func (d desk) atTerminal(prompt, keys string, args ...string) (result transcript, shown string) {
	d.t.Helper()
	keyboard, terminal, err := pty.Open()
	require.NoError(d.t, err)
	defer keyboard.Close()
	defer time.AfterFunc(time.Minute, func() { keyboard.Close() }).Stop()
	screens := make(chan string)
	go func() {
		var screen strings.Builder
		for display := bufio.NewReader(keyboard); !strings.HasSuffix(screen.String(), prompt); {
			if _, err := io.CopyN(&screen, display, 1); err != nil {
				break
			}
		}
		_, _ = io.WriteString(keyboard, keys) // the command's result tells
		_, _ = io.Copy(&screen, keyboard)     // a closed terminal is an error on Linux
		screens <- screen.String()
	}()
	cmd := d.command(args...)
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	result = transcribe(d.t, cmd)
	require.NoError(d.t, terminal.Close())
	return result, <-screens
}

func (d desk) addressOf(mnemonic string, env ...string) string {
	d.t.Helper()
	return newDesk(d.t, append(env, "VECTOR_SIGNER_MNEMONIC="+mnemonic)...).run("address").succeeded().stdout
}

func TestInitShowsTheMnemonicOnTheTerminalOnly(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	made, shown := d.atTerminal("to cancel. ", "\r", "init", "--no-passphrase")
	made.succeeded()

	words := regexp.MustCompile(`\d+\. ([a-z]+)`).FindAllStringSubmatch(shown, -1)
	require.Len(t, words, 24)
	var mnemonic string
	for _, word := range words {
		mnemonic += word[1] + " "
	}
	assert.Equal(t, d.addressOf(mnemonic), made.stdout)
	assert.Equal(t, made.stdout, d.run("address").succeeded().stdout)
	assert.NotRegexp(t, words[0][1]+`\W[\s\d.]*`+words[1][1], made.stderr+d.read(storedKey))
	assert.True(t, strings.HasSuffix(shown, "\x1b[?1049l"), "the words stay on the screen")
	for _, note := range []string{"private file " + d.path(storedKey), "no desktop session", "█", "Send AP3X", "can read the key"} {
		assert.Contains(t, made.stderr, note)
	}
}

func TestInitMakesNoWalletWhoseWordsWereNotHandedOver(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	cancelled, _ := d.atTerminal("to cancel. ", "\x03", "init", "--no-passphrase")
	cancelled.failedWith("cancelled")

	unattended := d.command("init")
	unattended.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	transcribe(t, unattended).failedWith("--mnemonic-out")

	require.NoError(t, os.WriteFile(d.path("taken"), []byte("mine"), 0o600))
	d.run("init", "--mnemonic-out", "taken").failedWith("needs a new file")
	assert.Equal(t, "mine", d.read("taken"))

	d.run("init", "--mnemonic-out", "words", "--store", "keychain").failedWith("keychain cannot be used")
	assert.NoFileExists(t, d.path("words"))
	assert.NoFileExists(t, d.path(storedKey))
}

func TestInitNeverOverwritesAndKeepsItsFilesPrivate(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.init()
	key := d.read(storedKey)
	d.run("init", "--mnemonic-out", "more").failedWith("never overwritten")
	d.run("init", "--restore").failedWith("never overwritten")
	assert.Equal(t, key, d.read(storedKey))
	assert.NoFileExists(t, d.path("more"))

	for _, name := range []string{storedKey, "words"} {
		info, err := os.Stat(d.path(name))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm(), name)
	}
	require.NoError(t, os.Chmod(d.path(storedKey), 0o644))
	d.run().failedWith("chmod 600")
	d.run("doctor").failedWith("chmod 600")
}

func TestInitRestores(t *testing.T) {
	t.Parallel()
	mnemonic := harness.NewMnemonic(t)
	words, address := strings.Fields(mnemonic), newDesk(t).addressOf(mnemonic)

	pasted := strings.Join(words[:12], " ") + "\r\n" + strings.ToUpper(strings.Join(words[12:], "  ")) + "\r\r"
	restored, shown := newDesk(t).atTerminal("> ", pasted, "init", "--restore", "--no-passphrase")
	assert.Equal(t, address, restored.succeeded().stdout)
	assert.NotContains(t, shown, words[0]+" "+words[1])

	d := newDesk(t)
	piped := func(input string, args ...string) transcript {
		cmd := d.command(append([]string{"init", "--restore"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		return transcribe(t, cmd)
	}
	assert.NotContains(t, piped("xyzzy "+strings.Join(words[1:], " ")).failedWith("word 1").stderr, "xyzzy")
	piped("").failedWith("0 words")
	restored = piped("\uFEFF"+strings.Join(words, "\r\n"), "--account", "3").succeeded()
	assert.Equal(t, d.addressOf(mnemonic, "VECTOR_SIGNER_ACCOUNT_INDEX=3"), restored.stdout)
}

func TestInitsKeyIsNotSilentlyReplaced(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	address := d.init()
	for variable, fix := range map[string]string{
		"VECTOR_SIGNER_MNEMONIC=" + harness.NewMnemonic(t): "unset that variable, or move the file away",
		"VECTOR_SIGNER_ADDRESS=" + newDesk(t).init():       "VECTOR_SIGNER_ADDRESS",
		"VECTOR_SIGNER_ACCOUNT_INDEX=1":                    "VECTOR_SIGNER_ACCOUNT_INDEX",
	} {
		d.env = []string{variable}
		assert.Equal(t, 5, d.run().failedWith(fix).exitCode)
	}
	d.env = []string{"VECTOR_SIGNER_MNEMONIC_FILE=words"}
	assert.Equal(t, address+"\n", d.run("address").succeeded().stdout)

	d.env = nil
	altered := regexp.MustCompile(`("accountKey": ".{8}).{8}`).ReplaceAllString(d.read(storedKey), "${1}00000000")
	require.NoError(t, os.WriteFile(d.path(storedKey), []byte(altered), 0o600))
	d.run("address").failedWith("damaged")
}

func TestSignerDoctorNamesEveryFix(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run("pause").succeeded()
	found := d.run("doctor").failedWith("vector-signer init")
	assert.Regexp(t, `(?m)^warn +log .*vector-signer resume`, found.stdout)

	d.write(policyFile, "version = 1\ndayly = 5\n")
	require.NoError(t, os.Remove(d.path(".local/state/vector-signer/audit.db")))
	found = d.run("doctor").failedWith("3 of the checks failed")
	assert.Equal(t, 5, found.exitCode)
	assert.Regexp(t, `(?m)^FAIL +policy .*line 2`, found.stdout)
	assert.Regexp(t, `(?m)^FAIL +log .*log reset`, found.stdout)
}

func TestInitDoesNotRepeatAMnemonicGivenAsAnArgument(t *testing.T) {
	t.Parallel()
	d, mnemonic := newDesk(t), harness.NewMnemonic(t)
	assert.NotContains(t, d.run("init", "--restore", mnemonic).failedWith("shell's history").stderr, mnemonic)
	assert.NotContains(t, d.run("init", "--restore="+mnemonic).failedWith("no flag takes a mnemonic").stderr, mnemonic)
	assert.NoFileExists(t, d.path(storedKey))
}
