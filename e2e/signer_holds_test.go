//go:build linux

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

func TestAHeldPaymentOutlivesItsInput(t *testing.T) {
	t.Parallel()
	builder, signer := harness.StartBuilder(t), harness.StartSigner(t)
	builder.Fund(signer.Address, "400")
	pay := func(ap3x int) harness.Args {
		return harness.Args{"changeAddress": signer.Address, "recipientAddress": signerPayee.String(), "amount": ap3x}
	}
	hash := held(t, signer, harness.HandOff(builder.OK("vector_build_send_apex", pay(150))))
	builder.Run(signer, "vector_build_send_apex", pay(5))
	ownerRuns(t, signer, "approve", hash, "--yes")

	assert.Equal(t, "stale", signer.Refused("vector_signer_sign", harness.Args{"txHash": hash}).Code())
	builder.Run(signer, "vector_build_send_apex", pay(150))
	assert.EqualValues(t, 155_000_000, builder.Balance(signerPayee.String()))
	assert.Equal(t, 400_000_000-builder.Balance(signer.Address), signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int())
	assert.Equal(t, []string{hash}, loggedHashes(t, signer, "approved"))
}

func TestAHoldIsSignedByItsHashAfterARestart(t *testing.T) {
	t.Parallel()
	signer := harness.StartSigner(t)
	hash := held(t, signer, signerPayment(1, 150))
	signer.Process.Kill()
	restarted, byHash := harness.ConnectStdio(t, signer.Owner()), harness.Args{"txHash": hash}
	assert.Equal(t, "held", restarted.Refused("vector_signer_sign", byHash).Code())
	ownerRuns(t, signer, "approve", hash, "--yes")
	witness := cardano.Must[tx.Witness](restarted.OK("vector_signer_sign", byHash).Get("witness").Str)
	assert.True(t, witness.Verify(cardano.Must[cardano.Hash32](hash)))
	assert.Equal(t, "not_found", restarted.Refused("vector_signer_sign", harness.Args{"txHash": strings.Repeat("ab", 32)}).Code())
}

func TestTheApprovalOfManyOutputsLeadsWithTotals(t *testing.T) {
	t.Parallel()
	builder, signer := harness.StartBuilder(t), harness.StartSigner(t)
	builder.Fund(signer.Address, "400")
	var outputs []harness.Args
	for i := range 140 {
		outputs = append(outputs, harness.Args{"address": cardano.EnterpriseAddress(cardano.Hash28{byte(i)}).String(), "lovelace": 2_000_000})
	}
	built := builder.OK("vector_build_transaction", harness.Args{"changeAddress": signer.Address, "outputs": outputs, "metadata": `{"msg":["March wages"]}`})
	signer.Refused("vector_signer_sign", harness.Args{"txCbor": built.Get("txCbor").Str})

	d := desk{t: t, home: signer.Home, signer: harness.Binary(t, "vector-signer")}
	_, shown := d.atTerminal("[skip]: ", "list\nskip\n", "approve")
	screen, list, _ := strings.Cut(strings.ReplaceAll(shown, "\r", ""), "[skip]: ")
	assert.Regexp(t, `1 of 1\nLeaving the wallet: 280\.\d+ AP3X, with a fee of .*\nPayees: 140\nMemo: "March wages"\nExpires: 20\d\d-\d\d-\d\d \d\d:\d\d \S+ on devnet\n`, screen)
	assert.Contains(t, screen, "240.000000 AP3X to 120 more payees")
	assert.Less(t, strings.Count(screen, "\n"), 45)
	assert.Contains(t, list, outputs[139]["address"])
}

func TestWatchGivesTheAgentsWordsOnlyAsData(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.init()
	watch := harness.Start(t, d.command("watch", "--exec", `cat >> holds; echo "told $VECTOR_HOLD_SUMMARY: $VECTOR_HOLD_COMMAND"`))
	signer := harness.Signer{Client: harness.ConnectStdio(t, d.command())}
	const reason = `"; touch made; $(touch made)`
	for i := range 2 {
		payment := signerPayment(i, amount.Lovelace(150+i))
		payment["reason"] = reason
		hash := held(t, signer, payment)
		held(t, signer, payment)
		require.Eventually(t, func() bool { return strings.Contains(watch.Log(), "vector-signer approve "+hash) }, time.Minute, 20*time.Millisecond)
	}
	assert.Contains(t, watch.Log(), "told 150.000000 AP3X to 1 payee(s), held for per_transaction_limit")
	assert.NotContains(t, watch.Log(), "touch")
	assert.Equal(t, []any{reason, reason}, gjson.Get(d.read("holds"), "..#.agentReason").Value())
	assert.NoFileExists(t, d.path("made"))
}
