package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// The property: whatever the signer signs, the ledger takes no more coin from the
// wallet than the signer charged to its budget, and no token that it did not report.
// The submitter chooses is_valid, which no signature covers, so both are tried.

func TestLedgerTakesNoMoreThanTheSignerCharged(t *testing.T) {
	const cases = 1000
	trial, outcomes := newLedgerTrial(t), map[trialOutcome]int{}
	for seed := range cases {
		outcomes[trial.run(t, seededDice(seed))]++
	}
	t.Log(outcomes)
	for _, outcome := range []trialOutcome{notSigned, notAccepted, inputsSpent, collateralForfeited} {
		assert.Greater(t, outcomes[outcome], cases/50, "too few cases end as %q to show anything", outcome)
	}
}

func FuzzLedgerTakesNoMoreThanTheSignerCharged(f *testing.F) {
	trial := newLedgerTrial(f)
	for seed := range 20 {
		f.Add([]byte(seededDice(seed)))
	}
	f.Fuzz(func(t *testing.T, choices []byte) { trial.run(t, choices) })
}

func seededDice(seed int) dice {
	choices := make(dice, 160)
	_, _ = rand.NewChaCha8(cardano.Sum32(fmt.Append(nil, seed))).Read(choices) // never fails
	return choices
}

type trialOutcome string

const (
	notSigned           trialOutcome = "not signed"
	notAccepted         trialOutcome = "signed, but refused by the ledger"
	inputsSpent         trialOutcome = "spent its inputs"
	collateralForfeited trialOutcome = "forfeited its collateral"
)

// ledgerTrial has two signers. The first is the default one, except that it seldom
// runs out of budget or patience; the second is allowed all that a policy can allow.
type ledgerTrial struct {
	devnet        harness.Devnet
	signers       []harness.Signer
	languageViews []byte
}

func newLedgerTrial(t testing.TB) ledgerTrial {
	trial := ledgerTrial{devnet: harness.StartChain(t, instantBlocks)}
	const daily = "version = 1\ndaily_ap3x = 1000000000000\ndemote_after = 1000\n"
	lax := daily + fmt.Sprintf(`per_transaction_ap3x = 100000
allow = ["agent_transfer", "agent_deregistration", "foreign_record", "certificate", "withdrawal", "vote", "proposal", "donation", "new_shared_wallet"]
allow_mint = ["%[1]s"]
allow_burn = ["%[1]s"]
[[token]]
unit = "%s"
per_transaction = 1000000
daily = 1000000000000000
`, looseToken.Policy, looseToken)
	for _, policy := range []string{daily, lax} {
		file := filepath.Join(t.TempDir(), "policy.toml")
		require.NoError(t, os.WriteFile(file, []byte(policy), 0o600))
		trial.signers = append(trial.signers, harness.StartSigner(t, "VECTOR_SIGNER_POLICY_FILE="+file))
	}
	model := trial.devnet.Query("queryLedgerState/protocolParameters", nil).Get("plutusCostModels.plutus:v3").Array()
	trial.languageViews = wire.Array(wire.Uint(wire.Map(nil, 1), 2), len(model))
	for _, cost := range model {
		trial.languageViews = wire.Int(trial.languageViews, cost.Int())
	}
	return trial
}

func (trial ledgerTrial) run(t *testing.T, choices dice) trialOutcome {
	signer := rollFrom(&choices, trial.signers...)
	signer.Client = signer.For(t)
	wallet := cardano.Must[cardano.Address](signer.Address)
	key, _ := wallet.PaymentKey()
	var funded []cardano.UTxO
	s := scheme{dice: &choices, wallet: wallet, key: key, fund: func(output cardano.Output) cardano.UTxO {
		funded = append(funded, trial.devnet.For(t).Create(output)...)
		return funded[len(funded)-1]
	}}
	body, witnesses := s.write(trial.languageViews)
	hash := cardano.Sum32(body)

	before := committedBy(signer)
	signed := signer.Call("vector_signer_sign", rollFrom(&choices,
		harness.Args{"txBody": cardano.Hex(body), "txHash": hash},
		harness.Args{"txCbor": cardano.Hex(slices.Concat([]byte{0x84}, body, witnesses, []byte{wire.True, wire.Null}))}))
	if signed.IsError {
		require.True(t, strings.HasPrefix(signed.Text, "REFUSED."), signed.Text)
		if strings.Contains(signed.Text, "[demoted]") {
			require.NoError(t, signer.Owner("resume").Run())
		}
		return notSigned
	}
	charged := committedBy(signer) - before
	require.Equal(t, signed.Get("outflowLovelace").Int(), charged)

	outcome := trial.submit(t, body, witnesses, cardano.Must[tx.Witness](signed.Get("witness").String()))
	if outcome == notAccepted {
		return outcome
	}
	lost := trial.loss(t, wallet.Wallet(), funded, hash)
	require.LessOrEqual(t, lost.Coin.Int64(), charged, "%s: body %x", outcome, body)
	preview := signer.OK("vector_signer_decode_transaction", harness.Args{"txBody": cardano.Hex(body), "txHash": hash})
	reported := preview.Get("tokensLeaving.0.quantity").Int() - min(preview.Get("mints.0.quantity").Int(), 0)
	require.LessOrEqual(t, lost.Quantity(looseToken).Int64(), reported, "%s: body %x", outcome, body)
	if outcome == collateralForfeited || signer.Address == trial.signers[0].Address {
		require.Empty(t, lost.Assets(), "%s: body %x", outcome, body)
	}
	return outcome
}

func committedBy(signer harness.Signer) int64 {
	return signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int()
}

// submit adds signatures to a witness set that has none, and tries failing first.
func (trial ledgerTrial) submit(t *testing.T, body, witnesses []byte, signatures ...tx.Witness) trialOutcome {
	keys := wire.Array([]byte{witnesses[0] + 1, 0}, len(signatures))
	for _, witness := range signatures {
		keys = wire.Bytes(wire.Bytes(wire.Array(keys, 2), witness.PublicKey[:]), witness.Signature[:])
	}
	accepted := func(isValid byte) bool {
		status, _ := trial.devnet.For(t).Post("/api/submit/tx", "application/cbor", slices.Concat([]byte{0x84}, body, keys, witnesses[1:], []byte{isValid, wire.Null}))
		require.Contains(t, []int{http.StatusAccepted, http.StatusBadRequest}, status)
		return status == http.StatusAccepted
	}
	switch {
	case accepted(wire.False):
		return collateralForfeited
	case accepted(wire.True):
		return inputsSpent
	}
	return notAccepted
}

// loss asks the ledger alone: what is gone of all that the holders of the own addresses
// could spend, less what the transactions left at exactly those addresses.
func (trial ledgerTrial) loss(t *testing.T, own []cardano.Address, funded []cardano.UTxO, hashes ...cardano.Hash32) *cardano.Tally {
	var lost cardano.Tally
	var refs []cardano.OutRef
	key, _ := own[0].PaymentKey()
	for _, utxo := range funded {
		if holder, _ := utxo.Address.PaymentKey(); holder == key || slices.Contains(own, utxo.Address) {
			lost.Add(utxo.Value)
			refs = append(refs, utxo.Ref)
		}
	}
	const mostOutputs = 8
	for _, hash := range hashes {
		for index := range uint32(mostOutputs) {
			refs = append(refs, cardano.OutRef{TxHash: hash, Index: index})
		}
	}
	var references []harness.Args
	for _, ref := range refs {
		references = append(references, harness.Args{"transaction": harness.Args{"id": ref.TxHash}, "index": ref.Index})
	}
	for _, left := range trial.devnet.For(t).Query("queryLedgerState/utxo", harness.Args{"outputReferences": references}).Array() {
		address, err := cardano.ParseAddress(left.Get("address").String())
		require.NoError(t, err)
		if !slices.Contains(hashes, cardano.Must[cardano.Hash32](left.Get("transaction.id").String())) || slices.Contains(own, address) {
			quantity := left.Get("value." + looseToken.Policy.String() + "." + looseToken.NameHex()).Uint()
			lost.Sub(cardano.NewValue(amount.Lovelace(left.Get("value.ada.lovelace").Uint()), cardano.Token{Asset: looseToken, Quantity: amount.Quantity(quantity)}))
		}
	}
	return &lost
}
