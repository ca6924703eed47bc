package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

var live = flag.Bool("live", false, "spend a real wallet's test coins; see docs/testing.md")

// indexLag is how long Koios may trail the node.
const indexLag = 3 * time.Minute

func TestLive(t *testing.T) {
	if !*live {
		skiptest.Because(t, "run with make test-live")
	}
	// A variable of its own, so that an agent's wallet is never spent by accident.
	mnemonicFile := os.Getenv("VECTOR_LIVE_MNEMONIC_FILE")
	require.True(t, filepath.IsAbs(mnemonicFile), "set VECTOR_LIVE_MNEMONIC_FILE to the absolute path of a funded testnet wallet's mnemonic")
	env := []string{"VECTOR_NETWORK=testnet"}
	for _, name := range []string{"VECTOR_NETWORK", "VECTOR_OGMIOS_URL", "VECTOR_KOIOS_URL", "VECTOR_SUBMIT_URL", "HTTPS_PROXY"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	builder := harness.StartBuilder(t, append(env, "VECTOR_RATE_LIMIT_PER_MINUTE=600")...)
	payAndRegister(t, builder, harness.StartSigner(t, append(env, "VECTOR_SIGNER_MNEMONIC_FILE="+mnemonicFile)...))
}

func TestTheLiveFlowOnADevnet(t *testing.T) {
	s := newStage(t, "50ms")
	s.give(20 * oneAP3X)
	payAndRegister(t, s.Builder, s.signer)
}

// payAndRegister pays only the wallet itself, so all that it costs is the fees.
func payAndRegister(t *testing.T, builder harness.Builder, signer harness.Signer) {
	s := stage{Builder: builder, t: t, signer: signer, wallet: cardano.Must[cardano.Address](signer.Address)}
	status := s.OK("vector_get_network_status", nil)
	require.Contains(t, []string{"testnet", "devnet"}, status.Get("network").Str, status.Text)
	before := s.balance()
	require.GreaterOrEqual(t, before, int64(20*oneAP3X), "send 20 AP3X to %s", signer.Address)
	indexed := func(tool string, args harness.Args, path, want string) {
		t.Helper()
		deadline := time.Now().Add(indexLag)
		for result := s.Call(tool, args); result.Get(path).String() != want; result = s.Call(tool, args) {
			require.True(t, time.Now().Before(deadline), "%s should give %s as %s:\n%s", tool, path, want, result.Text)
			time.Sleep(2 * time.Second)
		}
	}

	payment := s.run(sendCoin, payTo(signer.Address, "2"))
	indexed("vector_get_transaction_history", harness.Args{"address": signer.Address}, "transactions.0.txHash", payment.Get("txHash").Str)

	registration := s.run(registerAgent, translator, harness.Args{"name": "vector-mcp live test"})
	agent := agentOf(registration)
	t.Logf("registered %s; if this test stops early, deregister it to get the deposit back", agent["agent_id"])
	update := s.run(updateAgent, agent, harness.Args{"description": "Updated."})
	assert.Equal(t, "Updated.", s.OK(agentProfile, agent).Get("description").Str)
	assert.Contains(t, s.discovers(harness.Args{"owner": signer.Address}), "vector-mcp live test")
	message := s.run(messageAgent, agent, harness.Args{"message_type": "inquiry", "payload": "Is anyone there?"})
	indexed(agentMessages, agent, "messages.0.payload", "Is anyone there?")
	removal := s.runApproved("vector_build_deregister_agent", agent)

	fees := feesOf(payment, registration, update, message, removal)
	assert.Equal(t, before-fees, s.balance())
	t.Logf("five transactions confirmed on %s, for %d lovelace in fees", status.Get("network").Str, fees)
}
