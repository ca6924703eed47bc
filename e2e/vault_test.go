package e2e

import (
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// deployment is that of the stand-ins, or of the validators in VECTOR_SCRIPTS_DIR.
func (s stage) deployment() network.Deployment {
	found, _ := network.ByStart(s.chain.Query("queryNetwork/startTime", nil).Time())
	return found.Deployment
}

// putRecord creates a record without running its validator, and gives its id.
func (s stage) putRecord(contract network.Contract, datum []byte) cardano.Hash32 {
	id := cardano.Sum32(datum)
	value := cardano.NewValue(records.IdentityDeposit, cardano.Token{Asset: records.Token(contract.Hash, id), Quantity: 1})
	s.chain.Create(cardano.Output{Address: contract.Address(), Value: value, Datum: datum})
	return id
}

// putAgent lists the signer's key of that name, and gives the agent's id and the key's hash.
func (s stage) putAgent(name string, purpose records.Purposes, capabilities ...string) (cardano.Hash32, cardano.Hash28) {
	key := cardano.Must[records.PublicKey](s.signer.OK("vector_signer_get_public_key", harness.Args{"key": name}).Get("publicKey").Str)
	return s.putRecord(s.deployment().Identity.Registry, records.Encode(records.Identity{
		Controller: key, Profile: records.Profile{Name: name, Capabilities: capabilities},
		Keys:    []records.IdentityKey{{Key: string(key[:]), Purposes: purpose}},
		Parties: []records.Party{{Signer: records.Signer{Kind: records.SignerController}}},
	})), key.Hash()
}

// putHiringDelegation lets a buyer's key lock 5 AP3X at a time, and 10 in an hour.
func (s stage) putHiringDelegation(buyer stage, delegateKey string) cardano.Hash32 {
	deployment := s.deployment()
	buyerID, buyerKey := buyer.putAgent(delegateKey, records.ForDelegation)
	ownerKey, _ := s.wallet.PaymentKey()
	return s.putRecord(deployment.Identity.Delegation, records.Encode(records.Delegation{
		Delegator: records.Delegator{Key: ownerKey}, Delegate: buyerID, DelegateKey: buyerKey, Depth: 1, NotAfter: records.At(time.Now().Add(24 * time.Hour)),
		Actions: []string{"marketplace.hire.v1"}, Resources: []string{"script:" + deployment.Market.Escrow.Hash.String()},
		Limit: &records.ValueLimit{PerTx: 5 * oneAP3X, Total: 10 * oneAP3X, Period: 3_600_000},
	}))
}

// Three signers, under their default policies, take one job through every step.
func TestAJobIsPaidFromAVaultStepByStep(t *testing.T) {
	const capability, delegateKey = "demo.echo.v1", "delegate-0"
	owner := newStage(t, instantBlocks)
	buyer, seller := owner.withNewSigner(), owner.withNewSigner()
	for _, party := range []stage{owner, buyer, seller} {
		party.give(100 * oneAP3X)
	}
	sellerID, sellerKey := seller.putAgent("wallet", records.ForTransaction, capability)
	delegation := owner.putHiringDelegation(buyer, delegateKey)
	withDelegate := func(built harness.Result) {
		asDelegate := harness.HandOff(built)
		asDelegate["key"] = delegateKey
		witness := buyer.signer.OK("vector_signer_sign", asDelegate).Get("witness").Str
		buyer.refuses("vector_submit_transaction", harness.Args{"txHash": built.Get("txHash").Str, "witness": witness}, "needs_signatures")
		buyer.Await(buyer.Submit(buyer.signer, built))
	}

	results := make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status":"free"}`) })
	mux.HandleFunc("POST /v1/job", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"job_id":"one"}`) })
	mux.HandleFunc("GET /v1/job/one", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, <-results) })
	server := httptest.NewServer(mux)
	defer server.Close()
	seller.run("vector_build_marketplace_advert_post", harness.Args{
		"did": sellerID.String(), "capability_id": capability, "model": "echo", "endpoint_url": server.URL, "max_output_tokens": 0,
		"max_processing_ms": 600_000, "price_lovelace": 1_000_000, "supplier_bond_lovelace": 1_000_000, "buyer_bond_lovelace": 1_000_000,
	})

	vault := owner.runApproved("vector_build_vault_open", harness.Args{"delegation": delegation.String(), "amount": 20}).Get("vault_ref").Str
	advert := buyer.OK("vector_marketplace_list_suppliers", nil).Get("suppliers.0.advert_ref").Str
	paid := buyer.OK("vector_build_vault_pay", buyer.own(harness.Args{"vault_ref": vault, "advert_ref": advert, "payload": "Say hello."}))
	buyer.signer.Approve(paid)
	withDelegate(paid)
	escrow := harness.Args{"escrow_ref": paid.Get("escrow_ref").Str}
	buyer.OK("vector_marketplace_send_job", harness.Args{"escrow_ref": escrow["escrow_ref"], "buyerAddress": buyer.signer.Address, "payload": "Say hello."})

	seller.run("vector_build_marketplace_claim", escrow, harness.Args{"advert_ref": advert, "prompt_hash": paid.Get("prompt_hash").Str})
	message, err := receipt.Receipt{
		PromptHash: cardano.Must[cardano.Hash32](paid.Get("prompt_hash").Str), ResponseHash: receipt.Sum([]byte("Hello.")), Model: "echo",
		Supplier: sellerKey, Escrow: cardano.Must[cardano.OutRef](paid.Get("escrow_ref").Str), AgentDID: records.Canonical(sellerID).String(),
	}.Message()
	require.NoError(t, err)
	signature := seller.signer.OK("vector_signer_sign_receipt", harness.Args{"receipt": jsontext.Value(message)}).Get("signature").Str
	seller.run("vector_build_marketplace_submit", escrow, harness.Args{"receipt": jsontext.Value(message), "receipt_signature": signature})
	results <- fmt.Sprintf(`{"choices":[{"message":{"content":"Hello."}}],"receipt":%s,"receipt_signature":%q}`, message, signature)

	job := buyer.OK("vector_marketplace_get_job", harness.Args{"escrow_ref": escrow["escrow_ref"], "buyerAddress": buyer.signer.Address, "job_id": "one"})
	assert.JSONEq(t, `["Hello.","valid"]`, job.Get("[result,verification.verdict]").Raw)
	withDelegate(buyer.OK("vector_build_marketplace_accept", buyer.own(escrow)))
	assert.Equal(t, "Accepted", buyer.OK("vector_marketplace_get_escrow", escrow).Get("state").Str)

	before := owner.balance()
	left := owner.OK("vector_get_vault", harness.Args{"owner_key_hash": owner.signer.Address})
	closed := owner.run("vector_build_vault_close", harness.Args{"vault_refs": left.Get("vaults.#.vault_ref").Raw})
	assert.Equal(t, before+left.Get("vaults.0.balance_lovelace").Int()+left.Get("vaults.1.balance_lovelace").Int()-feesOf(closed), owner.balance())
	assert.EqualValues(t, 17*oneAP3X, left.Get("vaults.0.balance_lovelace").Int())
}
