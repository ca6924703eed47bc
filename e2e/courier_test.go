package e2e

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// courierStage is a stage whose agent has the signer at hand.
type courierStage struct {
	stage
	// env and flags lead a builder to the chain, directly or through the stage's hosted one.
	env, flags []string
}

func newCourierStage(t *testing.T, blockInterval string, hosted bool) courierStage {
	s := courierStage{stage: newStage(t, blockInterval)}
	if s.env = harness.Upstreams(s.chain.URL); hosted {
		s.env, s.flags = []string{"VECTOR_NETWORK=devnet"}, []string{"--remote", s.Process.URL}
	}
	return s
}

func onBothBuilders(t *testing.T, test func(*testing.T, courierStage)) {
	t.Parallel()
	for name, hosted := range map[string]bool{"local": false, "hosted": true} {
		t.Run(name, func(t *testing.T) { test(t, newCourierStage(t, instantBlocks, hosted)) })
	}
}

// window starts another of the agent's builders.
func (s courierStage) window() harness.Builder { return s.signer.Courier(s.env, s.flags...) }

func (s courierStage) owner(args ...string) {
	s.t.Helper()
	ownerRuns(s.t, s.signer, args...)
}

// liftLimits lets the signer pay a long list unattended.
func (s *courierStage) liftLimits() {
	s.signer.Env = append(s.signer.Env, "VECTOR_SIGNER_SPEND_LIMIT_PER_TX=1000000000000", "VECTOR_SIGNER_SPEND_LIMIT_DAILY=1000000000000")
}

func numberedPayee(n int) string {
	return cardano.BaseAddress(cardano.Sum28(fmt.Append(nil, "payee ", n)), cardano.Sum28(nil)).String()
}

// payoutFile pays 2 AP3X and n lovelace to payee n.
func (s courierStage) payoutFile(rows int, memoOf func(row int) string) string {
	text := "address,amount,memo\n"
	for n := range rows {
		text += fmt.Sprintf("%s,2.%06d,%s\n", numberedPayee(n), n, memoOf(n))
	}
	path := filepath.Join(s.signer.Home, "payouts.csv")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func assertAnswer(t *testing.T, answer harness.Result, status string, mostCharacters int) {
	t.Helper()
	require.Equal(t, status, answer.Get("status").String(), answer.Text)
	assert.LessOrEqual(t, max(len(answer.Text), len(answer.Structured)), mostCharacters, string(answer.Structured))
}

func TestAPaymentIsOneCallAndHappensOnce(t *testing.T) {
	onBothBuilders(t, func(t *testing.T, s courierStage) {
		s.give(100 * oneAP3X)
		agent, memo := s.window(), strings.Repeat("Invoice 1042, für März. ", 5)+"€"
		payment := harness.Args{"to": numberedPayee(0), "amount": 25, "memo": memo, "idempotencyKey": "1042"}
		paid := agent.OK("vector_pay", payment)
		assertAnswer(t, paid, "confirmed", 600)
		assert.Equal(t, 75*oneAP3X-paid.Get("fee").Int(), agent.OK("vector_get_balance", nil).Get("lovelace").Int())
		assert.Contains(t, agent.OK("vector_get_transaction", harness.Args{"txHash": paid.Get("txHash").Str}).Get("metadata").Str, `{"msg":["Invoice 1042`)

		agent.Process.Kill()
		agent = s.window()
		again := agent.OK("vector_pay", payment)
		assert.Equal(t, paid.Get("txHash").Str, again.Get("txHash").Str)
		assert.True(t, again.Get("alreadyConfirmed").Bool())
		payment["amount"] = 26
		assert.Equal(t, "key_reused", agent.Refused("vector_pay", payment).Code())
		assert.EqualValues(t, 25*oneAP3X, s.Balance(numberedPayee(0)))
	})
}

func TestAHeldPaymentOutlivesLaterOnesAndARestart(t *testing.T) {
	onBothBuilders(t, func(t *testing.T, s courierStage) {
		s.give(1000 * oneAP3X)
		agent := s.window()
		large := harness.Args{"to": numberedPayee(0), "amount": 150, "idempotencyKey": "large"}
		denied := harness.Args{"to": numberedPayee(2), "amount": 160, "idempotencyKey": "denied"}
		held, deniedHash := agent.OK("vector_pay", large), agent.OK("vector_pay", denied).Get("txHash").Str
		assertAnswer(t, held, "held", 600)
		hash := held.Get("txHash").Str
		assert.Contains(t, held.Get("ownerCommand").Str, "vector-signer approve "+hash)

		fees := agent.OK("vector_pay", harness.Args{"to": numberedPayee(1), "amount": 5, "idempotencyKey": "small"}).Get("fee").Int()
		assert.Equal(t, held.Get("ownerCommand").Str, agent.OK("vector_pay", large).Get("ownerCommand").Str, "it is still the one hold")
		fees += agent.OK("vector_pay", harness.Args{"to": numberedPayee(1), "amount": 5, "idempotencyKey": "another"}).Get("fee").Int()
		agent.Process.Kill()
		s.owner("approve", "--yes", hash)
		s.owner("deny", deniedHash)

		agent = s.window()
		paid := agent.OK("vector_pay", large)
		assertAnswer(t, paid, "confirmed", 600)
		refusal := agent.Refused("vector_pay", denied)
		assert.Equal(t, "denied", refusal.Code())
		assert.Contains(t, refusal.Text, "Failed to pay: the owner denied")
		spent := 160*oneAP3X + fees + paid.Get("fee").Int()
		assert.Equal(t, 1000*oneAP3X-spent, s.balance())
		assert.Equal(t, spent, s.signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int())
	})
}

func TestAnyBuildTakesTwoCallsAndNoHex(t *testing.T) {
	onBothBuilders(t, func(t *testing.T, s courierStage) {
		s.give(100 * oneAP3X)
		agent := s.window()
		built := agent.OK("vector_build_send_apex", payTo(numberedPayee(0), "5"))
		assert.False(t, built.Get("txBody").Exists() || built.Get("txCbor").Exists())
		assert.LessOrEqual(t, max(len(built.Text), len(built.Structured)), 1000)
		rival := agent.OK("vector_build_send_apex", harness.Args{"recipientAddress": numberedPayee(1), "amount": 6, "includeCbor": true})
		assert.Equal(t, rival.Get("txHash").Str, decoded(t, rival).Body.Hash.String())

		start := harness.Args{"txHash": built.Get("txHash").Str[:16]}
		assertAnswer(t, s.window().OK("vector_execute", start), "confirmed", 600)
		assert.True(t, agent.OK("vector_execute", start).Get("alreadyConfirmed").Bool())
		assert.EqualValues(t, 5*oneAP3X, s.Balance(numberedPayee(0)))

		assert.Equal(t, "cannot_confirm", agent.Refused("vector_execute", harness.Args{"txHash": rival.Get("txHash").Str}).Code())
		assert.Equal(t, 5*oneAP3X+built.Get("fee").Int(), s.signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int())
		assert.Equal(t, "invalid_argument", agent.Refused("vector_execute", harness.Args{"txHash": built.Get("txHash").Str[:15]}).Code())
		assert.Equal(t, "not_found", agent.Refused("vector_execute", harness.Args{"txHash": strings.Repeat("0", 16)}).Code())

		for _, tool := range agent.Tools() {
			assert.NotContains(t, tool.InputSchema.Required, "changeAddress", tool.Name)
			assert.NotContains(t, tool.OutputSchema.Required, "txBody", tool.Name)
		}
	})
}

func TestAFileOfPayeesIsOneCall(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(1000 * oneAP3X)
	s.liftLimits()
	arguments := harness.Args{"file": s.payoutFile(300, func(int) string { return "" }), "idempotencyKey": "March"}
	paid := s.window().OK("vector_pay", arguments)
	assertAnswer(t, paid, "confirmed", 2000)
	assert.JSONEq(t, `[300,2]`, paid.Get("[paymentsConfirmed,transactions]").Raw)
	assert.EqualValues(t, 2*oneAP3X+299, s.Balance(numberedPayee(299)))
	typed, err := json.Marshal(arguments)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(typed), 200)
}

func TestABuilderTakesASignerOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	signer := harness.StartSigner(t)
	program := harness.Binary(t, "vector-signer")
	for complaint, cmd := range map[string][2][]string{
		"needs --stdio":         {nil, {"--signer", program}},
		"must never hold a key": {{"VECTOR_SIGNER_MNEMONIC=some words"}, {"--stdio", "--signer", program}},
	} {
		output, err := signer.Beside(cmd[0], cmd[1]...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), complaint)
		assert.NotContains(t, string(output), "some words")
	}
	keyless := signer.Courier([]string{"VECTOR_SIGNER_MNEMONIC_FILE=" + filepath.Join(signer.Home, "missing")})
	refusal := keyless.Refused("vector_get_balance", nil)
	assert.Equal(t, "signer_unavailable", refusal.Code())
	assert.Contains(t, refusal.Text, "VECTOR_SIGNER_MNEMONIC_FILE")
	keyless.OK("vector_get_balance", harness.Args{"address": numberedPayee(0)})
}

func TestExecuteSignsWithTheKeysThatItIsGiven(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	agent := s.window()
	keyHash := func(name string) string {
		return s.signer.OK("vector_signer_get_public_key", harness.Args{"key": name}).Get("keyHash").Str
	}
	pot := agent.OK("vector_make_shared_wallet", harness.Args{"keys": []string{keyHash("shared-0"), keyHash("shared-1")}, "required": 2}).Get("address").Str
	s.give(100 * oneAP3X)
	agent.OK("vector_execute", harness.Args{"txHash": agent.OK("vector_build_send_apex", payTo(pot, "50")).Get("txHash").Str})
	hash := agent.OK("vector_build_send_apex", harness.Args{"changeAddress": pot, "recipientAddress": numberedPayee(0), "amount": 5}).Get("txHash").Str
	assert.Contains(t, agent.Refused("vector_execute", harness.Args{"txHash": hash}).Text, "does not need the wallet's key")

	// A shared key's first spend is held.
	approved := func(key string) harness.Result {
		arguments := harness.Args{"txHash": hash, "signerKeys": []string{key}}
		answer := agent.Call("vector_execute", arguments)
		if answer.Get("status").Str == "held" {
			s.owner("approve", "--yes", hash)
			answer = agent.Call("vector_execute", arguments)
		}
		return answer
	}
	assert.Equal(t, "needs_signatures", approved("shared-0").Code())
	assertAnswer(t, approved("shared-1"), "confirmed", 600)
	assert.EqualValues(t, 5*oneAP3X, s.Balance(numberedPayee(0)))
}
