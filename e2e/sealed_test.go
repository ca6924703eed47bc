//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
)

func TestASealedWalletFromItsFirstDay(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withPassphrase()
	made, shown := d.atTerminal("random words: ", "short\r"+passphrase+"\rmistyped\r"+passphrase+"\r"+passphrase+"\r", "init", "--mnemonic-out", "words")
	assert.Contains(t, made.succeeded().stderr, "sealed and unlocked")
	assert.Regexp(t, `(?s)at least 12 characters.*The two differ`, shown)
	assert.NotContains(t, shown, passphrase)

	assert.Contains(t, d.asOwner("setup", "cursor", "--network", "devnet").succeeded().stderr, "+ network: devnet")
	signer := harness.Signer{Client: d.start(d.entries(cursorConfig)["vector-signer"]), Address: strings.TrimSpace(made.stdout), Home: d.home}
	d.payInOneCall(d.entries(cursorConfig)["vector"], signer.Address)
	signer.OK("vector_signer_sign_message", harness.Args{"message": "It is me."})
	assert.Contains(t, d.run("doctor").succeeded().stdout, "sealed and unlocked")

	// The owner answers a hold, and then types the passphrase.
	hash := held(t, signer, signerPayment(1, 150))
	answered, _ := d.atTerminal("[skip]: ", "approve\n"+passphrase+"\n", "approve")
	answered.succeeded()
	signer.OK("vector_signer_sign", harness.Args{"txHash": hash})

	// Locked, it says what to ask for. It can still be read, paused and told of a denial.
	hash = held(t, signer, signerPayment(2, 160))
	d.run("lock").succeeded()
	assert.Contains(t, d.run("status").succeeded().stdout, "Signing: locked")
	refusal := signer.Refused("vector_signer_sign", signerPayment(3, 1))
	assert.Equal(t, "locked", refusal.Code())
	assert.Contains(t, refusal.Text, "\n    vector-signer unlock\n")
	assert.Equal(t, 6, d.asOwner("approve", hash, "--yes").failedWith("vector-signer unlock").exitCode)
	assert.JSONEq(t, fmt.Sprintf(`[%q, "devnet"]`, signer.Address), signer.OK("vector_signer_get_address", nil).Get("[address,network]").Raw)
	signer.OK("vector_signer_pause", nil)
	d.run("deny", hash[:8]).succeeded()
	assert.JSONEq(t, `["paused", 0]`, signer.OK("vector_signer_get_spend_limits", nil).Get("[mode,pendingHolds]").Raw)

	unlocked, shown := d.atTerminal("Passphrase: ", "wrong\r"+passphrase+"\r", "unlock")
	assert.Contains(t, unlocked.succeeded().stderr, "Signing: paused")
	assert.Contains(t, shown, "Try again")
	d.asOwner("resume").succeeded()
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(2, 160)).Text, "[denied]")
	d.write("small.hex", fmt.Sprint(signerPayment(3, 1)["txBody"]))
	assert.Equal(t, signer.OK("vector_signer_sign", signerPayment(3, 1)).Get("witness").Str+"\n", d.run("sign", "small.hex").succeeded().stdout)
	d.run("log", "verify").succeeded()
}

func TestAChangedPolicyWaitsToBeAccepted(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "version = 1\nper_transaction_ap3x = 10\n")
	d.write(policyFile, "version = 1\r\nper_transaction_ap3x = 20 # \u202e\r\n")
	held(t, signer, signerPayment(1, 15))
	assert.True(t, d.status("policyUnaccepted").Bool())
	shown := d.asOwner("policy", "accept").succeeded().stderr
	assert.Contains(t, shown, "  version = 1\n- per_transaction_ap3x = 10\n+ per_transaction_ap3x = 20")
	assert.NotContains(t, shown, "\u202e")
	signer.OK("vector_signer_sign", signerPayment(1, 15))

	d.write(policyFile, "dayly = 5")
	d.asOwner("policy", "accept").failedWith("line 1")
	signer.OK("vector_signer_sign", signerPayment(2, 15))

	// The log takes the accepted policy and the budget with it.
	d.asOwner("log", "move", "moved.db").succeeded()
	d.asOwner("unlock").succeeded()
	assert.JSONEq(t, fmt.Sprintf(`["20000000", "30000000", %q]`, d.path("moved.db")),
		signer.OK("vector_signer_get_spend_limits", nil).Get("[perTransactionLovelace,committedLovelace,auditLog]").Raw)
}

func TestAWalletIsSealedLaterAndItsPassphraseChanged(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withPassphrase()
	address := d.init()
	d.run("unlock").failedWith("vector-signer seal")
	earlier := harness.ConnectStdio(t, d.command())
	earlier.OK("vector_signer_sign", signerPayment(1, 60))
	d.asOwner("seal").succeeded()
	assert.NotContains(t, d.read(storedKey), "accountKey")
	assert.Contains(t, earlier.Refused("vector_signer_sign", signerPayment(2, 1)).Text, "Restart a signer")
	assert.JSONEq(t, fmt.Sprintf(`[%q, "60000000"]`, address), d.status("[address,committedLovelace]").Raw)
	newDesk(t, "HOME="+d.home, "VECTOR_SIGNER_MNEMONIC="+d.read("words")).run("address").failedWith("the wallet is sealed")

	d.write("next", "a cafe\u0301 by the harbour")
	d.asOwner("passphrase", "--new-passphrase-file", "next").succeeded()
	d.run("lock").succeeded()
	d.asOwner("unlock").failedWith("not the wallet's passphrase")
	d.write("passphrase", "\ufeffa caf\u00e9 by the harbour \r\n")
	d.asOwner("unlock").succeeded()
	d.run("lock").succeeded()

	// The words restore a wallet whose passphrase is lost, with its budget.
	require.NoError(t, os.Remove(d.path(storedKey)))
	restore := d.command("init", "--restore")
	restore.Stdin = strings.NewReader(d.read("words"))
	transcribe(t, restore).succeeded()
	assert.Equal(t, "60000000", d.status("committedLovelace").Str)
	earlier.OK("vector_signer_sign", signerPayment(2, 1))
}

func TestFourClientsOfTheServiceSignExactlyTheDailyLimit(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "version = 1")
	assert.Equal(t, 100, signAtOnce(t, signer, 4, 50, 5))
	assert.Len(t, loggedHashes(t, signer, "signed"), 100)
	d.run("log", "verify").succeeded()
}

var serviceKills = flag.Int("service-kills", 5, "how often to kill the service as it signs")

func TestNoKillOfTheServiceLosesASignature(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "daily_ap3x = 1000000")
	var returned []string
	serial := 0
	for round := range *serviceKills {
		service, err := os.FindProcess(int(d.status("serviceProcess").Int()))
		require.NoError(t, err)
		kill := sync.OnceFunc(func() { time.AfterFunc(time.Duration(round*733%4000)*time.Microsecond, func() { _ = service.Kill() }) })
		for {
			serial++
			result := signer.Call("vector_signer_sign", signerPayment(serial, 1))
			if result.IsError {
				require.Equal(t, "locked", result.Code(), result.Text)
				break
			}
			returned = append(returned, result.Get("txHash").Str)
			kill()
		}
		d.run("lock").succeeded()
		d.asOwner("unlock").succeeded()
	}
	logged := loggedHashes(t, signer, "signed")
	t.Logf("%d signatures were returned and %d logged", len(returned), len(logged))
	assert.GreaterOrEqual(t, len(returned), *serviceKills)
	assert.Subset(t, logged, returned)
	assert.EqualValues(t, len(logged)*amount.PerAP3X, d.status("committedLovelace").Int())
	d.run("log", "verify").succeeded()
}

func TestASuspendedSignerHangsNobodyAndStopsNoPause(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.init()
	signer := harness.ConnectStdio(t, d.command())
	// To the others, this is a signer that was suspended while it held the lock.
	lock, err := os.Open(d.path(usualLog + ".lock"))
	require.NoError(t, err)
	require.NoError(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	var waiting sync.WaitGroup
	waiting.Go(func() { assert.Contains(t, d.run("status").stderr, lock.Name()) })
	waiting.Go(func() { assert.Regexp(t, `audit.db.lock.*takes effect all the same`, d.run("pause").stderr) })
	assert.Contains(t, signer.Call("vector_signer_sign", signerPayment(1, 1)).Text, lock.Name())
	waiting.Wait()
	require.NoError(t, lock.Close())
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(1, 1)).Text, "[paused]")
}

func TestASuspendedServiceCanBeLocked(t *testing.T) {
	t.Parallel()
	d, signer := sealedDesk(t, "version = 1")
	suspend := func(moveSocket bool) (expectEnd func()) {
		process := int(d.status("serviceProcess").Int())
		require.NoError(t, syscall.Kill(process, syscall.SIGSTOP))
		if moveSocket {
			require.NoError(t, os.Rename(filepath.Join(d.home, serviceSocket), filepath.Join(d.home, "moved.sock")))
		}
		return func() {
			ended := assert.Eventually(t, func() bool {
				status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
				return err != nil || strings.Contains(string(status), "zombie")
			}, time.Minute, 10*time.Millisecond)
			if !ended {
				require.NoError(t, syscall.Kill(process, syscall.SIGKILL))
			}
		}
	}
	for _, moveSocket := range []bool{false, true} {
		expectEnd := suspend(moveSocket)
		d.run("lock").succeeded()
		assert.Equal(t, "locked", signer.Refused("vector_signer_sign", signerPayment(1, 1)).Code())
		expectEnd()
		d.asOwner("unlock").succeeded()
	}

	// Two services would each have a budget.
	expectEnd := suspend(true)
	d.asOwner("unlock").succeeded()
	expectEnd()
	signer.OK("vector_signer_sign", signerPayment(1, 1))
}
