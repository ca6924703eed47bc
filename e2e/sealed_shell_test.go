//go:build linux

package e2e

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// The agent here has all that its owner has but the passphrase: the same OS user, files and commands.
func TestAnAgentWithAShellGetsNothingBeyondTheLimits(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "daily_ap3x = 100")
	unspentLog, large := d.read(usualLog), signerPayment(1, 900)
	signer.OK("vector_signer_sign", signerPayment(2, 100))
	hash := held(t, signer, large)
	getsNothing := func(agent desk) {
		t.Helper()
		client := harness.ConnectStdio(t, agent.command())
		client.Refused("vector_signer_sign", large)
		client.Refused("vector_signer_sign", signerPayment(3, 1))
		agent.write("small.hex", fmt.Sprint(signerPayment(3, 1)["txBody"]))
		assert.NotZero(t, agent.run("sign", "small.hex").exitCode)
	}

	// It reads the files, and copies them to a home of its own.
	words := d.read("words")
	clear := newDesk(t)
	restore := clear.command("init", "--restore")
	restore.Stdin = strings.NewReader(words)
	transcribe(t, restore).succeeded()
	accountKey := gjson.Get(clear.read(storedKey), "accountKey").Str
	for _, name := range []string{storedKey, usualLog} {
		assert.NotContains(t, d.read(name), accountKey[:32])
		assert.NotContains(t, hex.EncodeToString([]byte(d.read(name))), accountKey[:32])
	}
	copied := newDesk(t)
	copied.write(storedKey, d.read(storedKey))
	copied.write(usualLog, unspentLog)
	getsNothing(copied)

	// It runs the owner's commands, bare and with a guess.
	d.write("guess", "not the owner's passphrase")
	d.write(policyFile, "per_transaction_ap3x = 1000\ndaily_ap3x = 10000")
	copied.run("unlock").failedWith("needs the owner's passphrase")
	for _, args := range [][]string{{"approve", hash, "--yes"}, {"resume"}, {"policy", "accept"}, {"log", "reset"}, {"log", "move", "new.db"}, {"passphrase"}} {
		assert.Equal(t, 2, d.run(args...).failedWith("needs the owner's passphrase").exitCode, args)
	}
	d.run("approve", hash, "--yes", "--passphrase-file", "guess").failedWith("not the wallet's passphrase")
	d.run("seal", "--passphrase-file", "guess").failedWith("sealed already")
	getsNothing(d)

	// It sets the variables, and names another log.
	for _, variable := range []string{
		"VECTOR_SIGNER_SPEND_LIMIT_DAILY=9000000000", "VECTOR_SIGNER_POLICY_FILE=" + d.path(policyFile),
		"VECTOR_SIGNER_AUDIT_LOG_PATH=" + d.path("fresh.db"), "XDG_STATE_HOME=" + d.path("fresh"),
	} {
		agent := d
		agent.env = []string{"VECTOR_SIGNER_SPEND_LIMIT_PER_TX=9000000000", variable}
		getsNothing(agent)
	}

	// It approves as the owner of no wallet, by naming the log.
	newDesk(t, "VECTOR_SIGNER_AUDIT_LOG_PATH="+d.path(usualLog)).run("approve", hash, "--yes").failedWith("is a sealed wallet's")

	// It asks the service itself to approve, without proof of the key.
	assert.Contains(t, askService(t, d, `{"act":"`+base64.StdEncoding.EncodeToString([]byte(`{"resume":true}`))+`"}`), "needs the passphrase")

	// It restores an older log, and the lock file that would tell.
	latest := d.read(usualLog)
	d.write(usualLog, unspentLog)
	d.write(usualLog+".lock", "")
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(3, 1)).Text, "changed or replaced it")
	d.write(usualLog, latest)

	// It swaps the key file for its own, so that the owner's pause would go astray.
	sealedKey := d.read(storedKey)
	decoy := newDesk(t)
	decoy.init()
	d.write(storedKey, decoy.read(storedKey))
	d.write("empty.hex", fmt.Sprint(signerPayment(4, 0)["txBody"]))
	d.run("sign", "empty.hex").succeeded()
	d.run("pause").succeeded()
	d.write(storedKey, sealedKey)
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(3, 1)).Text, "[paused]")

	// It takes the socket out of the owner's sight. That locks the wallet, and it cannot unlock it.
	require.NoError(t, os.Rename(d.path(serviceSocket), d.path("hidden.sock")))
	hidden := shortName(t, d.path("hidden.sock"))
	require.Eventually(t, func() bool {
		conn, err := net.Dial("unix", hidden)
		return err != nil || conn.Close() != nil
	}, time.Minute, 50*time.Millisecond)
	getsNothing(d)

	assert.Equal(t, []string{fmt.Sprint(signerPayment(2, 100)["txHash"])}, loggedHashes(t, signer, "signed"))
	shown := d.asOwner("unlock").succeeded().stderr
	assert.Contains(t, shown, "Committed today: 100.000000 AP3X")
	assert.Contains(t, shown, "NOT in force")
}

const serviceSocket = ".config/vector-signer/service.sock"

// shortName reaches a socket whose path may be too long for one.
func shortName(t *testing.T, path string) string {
	folder, err := os.Open(filepath.Dir(path))
	require.NoError(t, err)
	t.Cleanup(func() { folder.Close() })
	return fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))
}

func askService(t *testing.T, d desk, request string) string {
	conn, err := net.Dial("unix", shortName(t, d.path(serviceSocket)))
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintln(conn, request)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	return string(answer)
}

func TestALookAlikeOfTheServiceLearnsNoPassphrase(t *testing.T) {
	t.Parallel()
	d, _ := sealedDesk(t, "version = 1")
	d.run("lock").succeeded()
	lookAlike, err := net.Listen("unix", shortName(t, d.path(serviceSocket)))
	require.NoError(t, err)
	heard := make(chan string, 1)
	go func() {
		defer close(heard)
		if conn, err := lookAlike.Accept(); err == nil {
			defer conn.Close()
			fmt.Fprintf(conn, "vector-signer 1 ready\n"+`{"version":1,"challenge":"%064d"}`+"\n", 0)
			request, _ := bufio.NewReader(conn).ReadString('\n')
			heard <- request
		}
	}()
	d.asOwner("resume").failedWith("does not answer")
	require.NoError(t, lookAlike.Close()) // or the clean-up's lock would end this process
	request := gjson.Parse(<-heard)
	assert.JSONEq(t, `["act","proof"]`, request.Get("@keys").Raw)
	act, err := base64.StdEncoding.DecodeString(request.Get("act").Str)
	require.NoError(t, err)
	assert.JSONEq(t, `{"resume":true}`, string(act))

	d.asOwner("unlock").succeeded()
	assert.Contains(t, askService(t, d, request.Raw), "needs the passphrase", "what it heard is good for no other challenge")
}

func TestTheServiceIsClosedToItsOwnUser(t *testing.T) {
	t.Parallel()
	// Root may read any process, so it tries as another user.
	user := account{desk: newDesk(t)}
	if os.Geteuid() == 0 {
		user = newAccount(t, sharedFolder(t), "nobody")
	}
	user.program("/bin/sh", "-c", "umask 077 && echo "+passphrase+" > passphrase").succeeded()
	t.Cleanup(func() { user.run("lock") })
	user.run("init", "--mnemonic-out", "words", "--passphrase-file", "passphrase").succeeded()
	process := "/proc/" + gjson.Get(user.run("status", "--json").succeeded().stdout, "serviceProcess").Raw
	for _, part := range []string{"/mem", "/maps", "/environ", "/fd/0"} {
		user.program("cat", process+part).failedWith("Permission denied")
	}
	assert.Contains(t, user.program("cat", process+"/status").succeeded().stdout, "NoNewPrivs:\t1\nSeccomp:\t2\n")
}

func TestWhatIsDoneToALockedWalletsLog(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "version = 1")
	large := signerPayment(1, 900)
	d.asOwner("approve", held(t, signer, large), "--yes").succeeded()
	approved := d.read(usualLog)
	signer.OK("vector_signer_sign", large)
	d.run("lock").succeeded()

	// An older copy cannot be told from the latest. The owner is shown it, and it brings back no approval.
	d.write(usualLog, approved)
	d.write(usualLog+".lock", "")
	assert.Contains(t, d.asOwner("unlock").succeeded().stderr, "Committed today: 0.000000 AP3X")
	held(t, signer, signerPayment(2, 900))
	d.run("lock").succeeded()

	// An edit is found, even if its checksum fits.
	db, err := bbolt.Open(d.path(usualLog), 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, errors.Join(db.Update(func(tx *bbolt.Tx) error {
		entry := []byte(`accepted{"file":"/policy.toml","text":"daily_ap3x = 9000"}`)
		return tx.Bucket([]byte("meta")).Put(entry[:8], binary.BigEndian.AppendUint32(entry[8:], crc32.ChecksumIEEE(entry)))
	}), db.Close()))
	d.asOwner("unlock").failedWith("did not have the wallet's key")
	assert.Equal(t, "locked", signer.Refused("vector_signer_sign", large).Code())

	d.asOwner("log", "reset").succeeded()
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(3, 1)).Text, "[paused]")
	assert.Equal(t, "500000000", d.status("dailyLovelace").Str)
}
