package signing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func datumAt(contract network.Contract, ap3x amount.Lovelace, datum []byte) cardano.Output {
	output := outputTo(contract.Address(), ap3x)
	output.Datum = datum
	return output
}

// hiring is a job of 10 AP3X in all, of which the stranger earns 9.
func hiring(f *signertest.Fixture) records.Escrow {
	return records.Escrow{
		Buyer: f.KeyHash(), Supplier: effects.PayeeOf(signertest.Stranger), Capability: "ocr", Refund: &records.Refund{Address: f.Address},
		Payment: 8 * oneAP3X, BuyerBond: oneAP3X, SupplierBond: oneAP3X, DeliverBy: records.At(f.Now.Add(time.Hour)),
	}
}

func escrowOutput(escrow records.Escrow) cardano.Output {
	return datumAt(mainnet.Market.Escrow, 10, records.Encode(escrow))
}

func post(f *signertest.Fixture, escrow records.Escrow) signing.Request {
	return f.Write(signertest.Draft{Inputs: []cardano.OutRef{{Index: uint32(f.Now.Unix() % 1000)}}, Outputs: []cardano.Output{escrowOutput(escrow)}})
}

// settle spends a numbered output of the supplier's making.
func settle(f *signertest.Fixture, escrow uint32, outputs ...cardano.Output) signing.Request {
	return f.Write(signertest.Draft{
		Inputs: []cardano.OutRef{{TxHash: agentID, Index: escrow}}, Outputs: append(outputs, outputTo(f.Address, 500)),
		Fee: 400_000, Collateral: 600_000, From: uint64(f.Now.Sub(network.Mainnet.SystemStart).Seconds()),
	})
}

func TestASpentBudgetNeverStopsAccepting(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy(fmt.Sprintf("daily_ap3x = 21\ndemote_after = 1\npayees = ['%s']", cardano.BaseAddress(hiring(f).Supplier, cardano.Hash28{1})))
	review, err := report.ReviewOf(f.WalletState, post(f, hiring(f)))
	require.NoError(t, err)
	assert.Contains(t, review.Text(), `Open escrow for "ocr". Supplier: key `+hiring(f).Supplier.String())
	for range 2 { // the second is a rebuild
		assert.Equal(t, 11*oneAP3X, f.Expect(post(f, hiring(f)), policy.Sign).Reserved)
		assert.EqualValues(t, 21, committed(t, f))
	}
	stopped := []policy.Rule{policy.DailyLimit, policy.UnlistedPayee, policy.Demoted}
	f.Expect(f.Pay(1), policy.Hold, stopped[:2]...)

	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 11)), policy.Hold, stopped...)
	f.Expect(settle(f, 1, outputTo(cardano.EnterpriseAddress(cardano.Hash28{1}), 9)), policy.Hold, stopped...)
	for range 2 {
		f.Expect(settle(f, 1, outputTo(signertest.Stranger, 9)), policy.Sign)
	}
	f.Expect(settle(f, 2, outputTo(signertest.Stranger, 9)), policy.Hold, stopped...)
	assert.EqualValues(t, 21, committed(t, f))

	require.NoError(t, signing.Pause(f.Log, audit.ByAgent, ""))
	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 9)), policy.Refuse, policy.Paused)
}

// onInputOf spends the input of the numbered settlement, and so is its rival.
func onInputOf(f *signertest.Fixture, escrow uint32, output cardano.Output) signing.Request {
	return f.Write(signertest.Draft{Inputs: []cardano.OutRef{{TxHash: agentID, Index: escrow}}, Outputs: []cardano.Output{output}})
}

func TestASettlementCannotRedirectAnApprovedPayment(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.Expect(post(f, hiring(f)), policy.Sign)
	overLimits := []policy.Rule{policy.PerTxLimit, policy.DailyLimit}
	signApproved(t, f, onInputOf(f, 1, outputTo(cardano.EnterpriseAddress(cardano.Hash28{1}), 900)), overLimits...)
	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 900)), policy.Hold, overLimits...)

	f.Wait(time.Hour)
	asFee := signertest.Draft{Inputs: []cardano.OutRef{{TxHash: agentID, Index: 1}}, Fee: 900 * oneAP3X, Collateral: 1, From: 1 << 30}
	f.Expect(f.Write(asFee), policy.Hold, overLimits...)
}

func TestASettlementPaysItsSupplierOnlyWhatIsStillReserved(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy(fmt.Sprintf("[[payee]]\naddress = '%s'\ndaily_ap3x = 21", signertest.Stranger))
	f.Expect(post(f, hiring(f)), policy.Sign)
	f.Expect(f.Write(signertest.Draft{Inputs: []cardano.OutRef{{TxHash: agentID, Index: 1}}, Fee: 10 * oneAP3X, Collateral: 1, From: 1 << 30}), policy.Sign)
	f.Expect(f.Pay(10), policy.Sign)
	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 9)), policy.Hold, policy.PayeeDailyLimit)
}

func TestDrawingOnAReservationDoesNotProlongIt(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.Expect(post(f, hiring(f)), policy.Sign)
	f.SetPolicy("valid_until = " + f.Now.Format(time.DateOnly))
	f.Wait(25*time.Hour - time.Minute)
	f.Expect(settle(f, 1), policy.Sign)
	f.Wait(time.Minute)
	f.Expect(settle(f, 2, outputTo(signertest.Stranger, 9)), policy.Hold, policy.Ended)
}

func TestASpentBudgetNeverStopsReclaimingAndThePayoutIsThenFreed(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("daily_ap3x = 21")
	f.Expect(post(f, hiring(f)), policy.Sign)
	f.Expect(settle(f, 1), policy.Hold, policy.DailyLimit)
	f.Wait(time.Hour)
	f.Expect(settle(f, 1), policy.Sign)
	f.Wait(time.Hour)
	assert.EqualValues(t, 10, committed(t, f))
}

func TestAReservationCountsUntilItIsUsedAndThenForADay(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	escrow := hiring(f)
	escrow.DeliverBy = records.At(f.Now.Add(3 * day))
	for range 2 {
		f.Expect(post(f, escrow), policy.Sign)
		f.Wait(time.Second)
	}
	f.Wait(2 * day)
	assert.EqualValues(t, 22, committed(t, f))
	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 9)), policy.Sign)
	f.Wait(23 * time.Hour)
	assert.EqualValues(t, 20, committed(t, f))
	f.Wait(2 * day)
	assert.Zero(t, committed(t, f))
}

func TestAnEscrowThatCouldPayAnyoneButAListedSupplierIsHeld(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	diverted, another := hiring(f), hiring(f)
	diverted.Refund.Address, another.Buyer = signertest.Stranger, cardano.Hash28{1}
	f.Expect(post(f, diverted), policy.Hold, policy.ForeignRecord)
	f.Expect(post(f, another), policy.Hold, policy.ForeignRecord)
	f.SetPolicy(fmt.Sprintf("payees = ['%s']", mainnet.Market.Escrow.Address()))
	f.Expect(post(f, hiring(f)), policy.Hold, policy.UnlistedPayee)
	f.SetPolicy(fmt.Sprintf("[[payee]]\naddress = '%s'\ndaily_ap3x = 20", signertest.Stranger))
	f.Expect(post(f, hiring(f)), policy.Hold, policy.PayeeDailyLimit)
}

func TestASupplierWorksUnattended(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	advert := datumAt(mainnet.Market.Advert, 2, records.Encode(records.Advert{Supplier: f.KeyHash()}))
	posted := f.Expect(f.Write(signertest.Draft{Outputs: []cardano.Output{advert}}), policy.Sign)
	f.Expect(f.Write(spending(posted, advert)), policy.Sign)
	job := records.Escrow{Buyer: cardano.Hash28{1}, Supplier: f.KeyHash(), State: records.EscrowClaimed}
	claimed := f.Expect(post(f, job), policy.Sign)

	f.SetPolicy("payees = []")
	f.Expect(f.Write(spending(claimed, escrowOutput(job.Submitted(1, agentID)))), policy.Sign)
	f.Expect(settle(f, 1), policy.Sign)
	assert.EqualValues(t, 12, committed(t, f))
	job.Buyer = cardano.Hash28{2}
	f.Expect(f.Write(spending(claimed, escrowOutput(job.Submitted(1, agentID)))), policy.Hold, policy.EscrowClaim)
}

func TestAVaultIsHeldOnceAndThenPaysAndSettlesUnattended(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	vault := records.Vault{Owner: records.Delegator{Key: f.KeyHash()}}
	live := func(ap3x amount.Lovelace) cardano.Output {
		return datumAt(mainnet.Market.Vault, ap3x, records.Encode(vault))
	}
	opened := signApproved(t, f, f.Write(signertest.Draft{Outputs: []cardano.Output{live(100)}}), policy.Vault)

	returned := datumAt(mainnet.Market.Vault, 2, records.Encode(records.Vault{Returned: true, Owner: vault.Owner}))
	escrow := hiring(f)
	escrow.Buyer, escrow.Refund = publicKey(t, f, delegateKey).Hash(), &records.Refund{Address: returned.Address, Datum: returned.Datum}
	pay := spending(opened, escrowOutput(escrow), live(90))
	pay.Signer = escrow.Buyer
	request := f.Write(pay)
	f.Expect(request, policy.Sign)
	request.Key = delegateKey
	assert.Equal(t, 10*oneAP3X, f.Expect(request, policy.Sign).Outflow)
	assert.EqualValues(t, 100+10+13, committed(t, f))

	f.SetPolicy("daily_ap3x = 0")
	f.Expect(settle(f, 1, outputTo(signertest.Stranger, 9), returned), policy.Sign)
	f.Expect(f.Write(signertest.Draft{Key: delegateKey, Signer: escrow.Buyer, Outputs: []cardano.Output{outputTo(signertest.Stranger, 9), returned}}), policy.Sign)

	f.SetPolicy("version = 1")
	vault.Owner.Key = cardano.Hash28{1}
	f.Expect(f.Write(spending(opened, live(90))), policy.Hold, policy.Vault)
}
