//go:build unix

package e2e

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

var fullPayout = flag.Bool("full-payout", false, "kill a payout of 1,000 rows 50 times, and not one of 60 rows 6 times")

func (s courierStage) command(args ...string) *exec.Cmd {
	return s.signer.Beside(s.env, slices.Concat(args, s.flags)...)
}

// exits runs one of the owner's commands with some input, and gives both its streams.
func (s courierStage) exits(code int, input string, args ...string) (out, notes string) {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	_ = cmd.Run() // the code is checked below
	require.Equal(s.t, code, cmd.ProcessState.ExitCode(), "%s%s", &stdout, &stderr)
	return stdout.String(), stderr.String()
}

func TestTheOwnerPaysFromTheCommandLine(t *testing.T) {
	onBothBuilders(t, func(t *testing.T, s courierStage) {
		s.give(1000*oneAP3X, tokenNamed("Credit", 7))
		shop := numberedPayee(0)
		out, _ := s.exits(0, "", "balance")
		assert.Contains(t, out, "1000.000000 AP3X\n  7 \"Credit\"")

		_, notes := s.exits(2, "", "pay", shop, "5")
		assert.Contains(t, notes, "5.000000 AP3X to "+shop)
		s.exits(2, "", "pay", shop, "1,500", "--yes")
		_, notes = s.exits(2, "", "pay", shop, "5", "AP3X")
		assert.Contains(t, notes, "give an address and a number of AP3X")
		alone, err := s.signer.Beside([]string{"VECTOR_NETWORK=devnet"}, "balance").CombinedOutput()
		require.NoError(t, err)
		assert.Contains(t, string(alone), "a new, empty devnet of its own")
		s.exits(0, "y\n", "pay", shop, "5")
		s.exits(0, "", "pay", shop, "5", "--yes")
		for range 2 {
			s.exits(0, "", "pay", shop, "7", "--yes", "--key", "rent")
		}
		out, _ = s.exits(2, "", "pay", shop, "8", "--yes", "--key", "rent", "--json")
		assert.Equal(t, "key_reused", gjson.Get(out, "error").Str)
		assert.EqualValues(t, 17*oneAP3X, s.Balance(shop))

		out, _ = s.exits(0, "", "call", "build_send_apex", "recipientAddress="+shop, "amount=3")
		assert.Contains(t, out, "{\n  \"txHash\": ")
		out, _ = s.exits(0, fmt.Sprintf(`{"txHash":%s}`, gjson.Get(out, "txHash").Raw), "call", "vector_execute", "-", "--field", "status")
		assert.Equal(t, "confirmed\n", out)
		_, notes = s.exits(1, "", "call", "get_balance", "--field", "coin")
		assert.Contains(t, notes, `"lovelace"`)
		out, _ = s.exits(0, "", "call", "signer_get_address")
		assert.Contains(t, out, s.signer.Address)

		cold := numberedPayee(1)
		out, _ = s.exits(3, "", "sweep", cold, "--yes", "--json")
		s.owner("approve", "--yes", gjson.Get(out, "txHash").Str)
		s.exits(0, "", "sweep", cold, "--yes")
		assert.Zero(t, s.balance())
		out, _ = s.exits(0, "", "balance", cold, "--json")
		assert.Equal(t, "7", gjson.Get(out, "tokens.0.quantity").Str)
	})
}

func TestAnotherWalletsPaymentDoesNotMakeAnUnfinishedOneNew(t *testing.T) {
	first := newCourierStage(t, instantBlocks, false)
	first.env = append(first.env, "VECTOR_JOURNAL_DIR="+t.TempDir())
	second := first
	second.stage = first.withNewSigner()
	first.give(100 * oneAP3X)
	second.give(100 * oneAP3X)
	shop := numberedPayee(0)
	first.exits(7, "", "pay", shop, "5", "--yes", "--timeout", "0")
	second.exits(0, "", "pay", shop, "5", "--yes")
	first.exits(0, "", "pay", shop, "5", "--yes")
	assert.EqualValues(t, 10*oneAP3X, first.Balance(shop))
}

func TestAPaymentThroughTheSignersSocket(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100 * oneAP3X)
	folder, err := os.MkdirTemp("", "signer") // a socket's path must be short
	require.NoError(t, err)
	defer os.RemoveAll(folder)
	socket := filepath.Join(folder, "s")
	s.exits(5, "", "pay", numberedPayee(0), "5", "--yes", "--signer-socket", socket)

	agent := harness.ConnectStdio(t, s.command("--stdio", "--signer-socket", socket))
	for _, key := range []string{"before the signer's restart", "after it"} {
		service := harness.Start(t, s.signer.Owner("serve", "--socket", socket))
		require.Eventually(t, func() bool { return strings.Contains(service.Log(), "listening") }, time.Minute, 5*time.Millisecond)
		assertAnswer(t, agent.OK("vector_pay", harness.Args{"to": numberedPayee(0), "amount": 5, "idempotencyKey": key}), "confirmed", 600)
		service.Kill()
	}
}

func TestAStatementAddsUpAndKeepsStrangersTextAsText(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100*oneAP3X, tokenNamed("Credit", 7))
	stranger := s.withNewSigner()
	stranger.give(100 * oneAP3X)
	stranger.run("vector_build_send_apex", payTo(s.signer.Address, "3"), harness.Args{"metadata": `{"msg":["=1+1;@SUM(A1)"]}`})
	s.chain.Advance(3 * 24 * 60 * 60)
	paid, _ := s.exits(0, "", "pay", numberedPayee(0), "5", "--yes", "--memo", "Rent, March", "--json")

	out, _ := s.exits(0, "", "statement", "--csv")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	var sum int64
	for _, row := range rows[1:] {
		sum += gjson.Parse(strings.Replace(row[3], ".", "", 1)).Int()
	}
	assert.Equal(t, s.balance(), sum)
	assert.Equal(t, tokenNamed("Credit", 7).Asset.String()+":+7", rows[1][5])
	assert.Equal(t, []string{"3.000000", "0", "", stranger.signer.Address, "'=1+1;'@SUM(A1)"}, rows[2][3:])
	assert.Equal(t, []string{numberedPayee(0), "Rent, March"}, rows[3][6:])

	day := rows[3][0][:len(time.DateOnly)]
	out, _ = s.exits(0, "", "statement", "--from", day, "--to", day, "--json")
	fee := gjson.Get(paid, "fee").Int()
	assert.JSONEq(t, fmt.Sprintf(`[1,"%d","%d"]`, -5*oneAP3X-fee, fee), gjson.Get(out, "[transactions.#,netLovelace,feesPaid]").Raw)
	s.exits(2, "", "statement", "--from", "01/02/2027")
}

// Blocks come only between runs, and each run is killed shortly after it has done something
// new, so that the kills are spread over the payout however fast the machine is.
func TestAPayoutThatIsKilledAgainAndAgainPaysEachRowOnce(t *testing.T) {
	rows, kills, rowsPerMemo, mostPerRun := 60, 6, 5, int64(2)
	if *fullPayout {
		rows, kills, rowsPerMemo, mostPerRun = 1000, 50, 10, 6
	}
	s := newCourierStage(t, blocksOnCall, false)
	s.give(5000 * oneAP3X)
	s.give(5000 * oneAP3X)
	s.liftLimits()
	args := []string{"pay", "--yes", "--file", s.payoutFile(rows, func(row int) string { return fmt.Sprint("Batch ", row/rowsPerMemo) })}
	random := rand.New(rand.NewPCG(1, 2))
	services := []string{"ogmios", "koios", "submit"}
	faults := []func(){
		func() { s.chain.Advance(1) },
		func() { s.chain.Advance(1) },
		func() { s.chain.Advance(1); s.chain.RollBack(1, false); s.chain.Advance(1) },
		func() { s.chain.Restart() },
		func() { s.chain.Restart(); s.chain.Advance(3 * 60 * 60) },
		func() { s.chain.TrailKoios(random.IntN(3)) },
		func() { s.chain.Disrupt("submit", "lose-reply", 2) },
		func() { s.chain.Disrupt(services[random.IntN(len(services))], "429", 1) },
	}
	submissions := func() int64 { return s.chain.Stats().Get("requests.submit").Int() }
	killed := 0
	for finished := false; killed < kills && !finished; {
		mempool, submitted := s.chain.Stats().Get("mempool").Int()+random.Int64N(mostPerRun), submissions()
		run := harness.Start(t, s.command(args...))
		for limit := time.Now().Add(2 * time.Second); s.chain.Stats().Get("mempool").Int() <= mempool && time.Now().Before(limit); {
			if time.Sleep(2 * time.Millisecond); killed%5 == 0 && submissions() > submitted {
				break
			}
		}
		time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
		run.Kill()
		switch run.Cmd.ProcessState.ExitCode() {
		case -1:
			killed++
		case 0:
			finished = true
		default:
			require.Contains(t, run.Log(), "HTTP 429", "only an upstream's refusal may end a run early")
		}
		faults[random.IntN(len(faults))]()
	}

	payees, want := make([]string, rows), map[string][]int64{}
	for n := range rows {
		payees[n] = numberedPayee(n)
		want[payees[n]] = []int64{int64(2*oneAP3X + n)}
	}
	received := func() map[string][]int64 {
		got := map[string][]int64{}
		for _, utxo := range s.chain.Query("queryLedgerState/utxo", harness.Args{"addresses": payees}).Array() {
			got[utxo.Get("address").Str] = append(got[utxo.Get("address").Str], utxo.Get("value.ada.lovelace").Int())
		}
		return got
	}
	for _, service := range services {
		s.chain.Disrupt(service, "none", 0)
	}
	t.Logf("%d killed runs paid %d of %d rows", killed, len(received()), rows)

	s.chain.TrailKoios(0)
	last := harness.Start(t, s.command(args...))
	for ended := false; !ended; s.chain.Advance(1) {
		select {
		case <-last.Exited():
			ended = true
		case <-time.After(100 * time.Millisecond):
		}
	}
	require.Zero(t, last.Cmd.ProcessState.ExitCode(), last.Log())
	out, _ := s.exits(0, "", append(args, "--json")...)
	assert.True(t, gjson.Get(out, "alreadyConfirmed").Bool())

	assert.Equal(t, want, received())
	assert.Equal(t, int64(10_000*oneAP3X-rows*2*oneAP3X-rows*(rows-1)/2)-gjson.Get(out, "fee").Int(), s.balance())
}
