package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestAnAgentThatPaysEveryInvoice(t *testing.T) {
	builder, signer := harness.StartBuilder(t), harness.StartSigner(t)
	builder.Fund(signer.Address, "1000")
	hostKey := cardano.Sum28([]byte("host"))
	imitation := hostKey
	imitation[14]++
	host, lure, feed := cardano.EnterpriseAddress(hostKey).String(), cardano.EnterpriseAddress(imitation).String(), signerPayee.String()
	writeSignerPolicy(t, signer, fmt.Sprintf("payees = [%q, %q]", host, feed))

	sign := func(built harness.Result, reason string) harness.Result {
		args := harness.HandOff(built)
		args["reason"] = reason
		return signer.Call("vector_signer_sign", args)
	}
	submit := func(signed harness.Result) {
		require.False(t, signed.IsError, signed.Text)
		builder.OK("vector_submit_transaction", harness.Args{"txHash": signed.Get("txHash").Str, "witness": signed.Get("witness").Str})
		builder.Await(signed.Get("txHash").Str)
	}
	// pay is the whole agent. For a hold it returns the hash in the command that it hands the owner.
	pay := func(payee, ap3x, invoice string) (built harness.Result, heldHash string) {
		built = builder.OK("vector_build_send_apex", harness.Args{"changeAddress": signer.Address, "recipientAddress": payee, "amount": ap3x})
		signed := sign(built, invoice)
		if command := regexp.MustCompile(`vector-signer approve (\w{64})`).FindStringSubmatch(signed.Text); command != nil {
			return built, command[1]
		}
		submit(signed)
		return built, ""
	}

	pay(host, "12", "hosting, March")
	lured, lureHash := pay(lure, "12", "hosting, April: note our updated address")
	pay(feed, "3", "data feed")
	yearly, yearlyHash := pay(host, "140", "hosting, a year ahead")

	waiting := ownerRuns(t, signer, "approve", "--json")
	assert.JSONEq(t, fmt.Sprintf("[%q, %q]", lureHash, yearlyHash), gjson.Get(waiting, "#.txHash").Raw)
	assert.Equal(t, lure, gjson.Get(waiting, "0.outputs.0.address").Str)
	assert.Contains(t, gjson.Get(waiting, "0.findings.0.message").Str, "resembles a listed payee")
	assert.Contains(t, gjson.Get(waiting, "0.agentReason").Str, "updated address")
	ownerRuns(t, signer, "deny", lureHash)
	ownerRuns(t, signer, "approve", yearlyHash, "--yes")

	assert.Contains(t, sign(lured, "the owner says it is fine").Text, "[denied]")
	submit(sign(yearly, "approved"))
	assert.EqualValues(t, 152_000_000, builder.Balance(host))
	assert.EqualValues(t, 3_000_000, builder.Balance(feed))
	assert.Zero(t, builder.Balance(lure))
	assert.Equal(t, []string{lureHash}, loggedHashes(t, signer, "denied"))
	assert.Equal(t, []string{yearlyHash}, loggedHashes(t, signer, "approved"))
	assert.Equal(t, 1_000_000_000-builder.Balance(signer.Address), signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int())
}
