package marketplace_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed/markettest"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type verification struct {
	Verdict string
	Checks  []struct{ Check, Outcome string }
}

// doubts names the checks that did not pass.
func (v verification) doubts() string {
	text := v.Verdict
	for _, c := range v.Checks {
		if c.Outcome != "passed" {
			text += " " + c.Check
		}
	}
	return text
}

type jobView struct {
	Status, JobID, Result, Failure, NextStep string
	NextOffset                               int
	Verification                             verification
}

func commission(w *markettest.World, ref cardano.OutRef) args {
	return args{"escrow_ref": ref.String(), "buyerAddress": w.Buyer.Address.String()}
}

func TestAJobIsSentOnceAndItsResultVerified(t *testing.T) {
	w, s := serving(t)
	advert := w.Advertise(nil)
	ref := w.Post(advert).EscrowRef
	send, poll := commission(w, ref).With(args{"payload": markettest.Payload}), commission(w, ref).With(args{"job_id": "one"})
	s.answer("/v1/job", http.StatusConflict, `{"reason":"supplier_busy","error":"busy"}`)
	w.Refuses("send_job", send, supplier.Declined, "Try again shortly")
	s.answer("/v1/job", http.StatusAccepted, `{"job_id":"one"}`)
	assert.Equal(t, "one", markettest.Call[jobView](w, "send_job", send).JobID)
	r := w.Claim(ref)
	assert.Equal(t, "one", markettest.Call[jobView](w, "send_job", send).JobID, "an answer that the caller missed")
	assert.Len(t, s.requests(), 2)

	s.answer("/v1/job/one", http.StatusAccepted, `{"status":"running"}`)
	assert.Equal(t, "pending", markettest.Call[jobView](w, "get_job", poll).Status)
	s.answer("/v1/job/one", http.StatusBadGateway, `{"status":"failed","reason":"submit_timeout"}`)
	failed := markettest.Call[jobView](w, "get_job", poll)
	assert.Contains(t, failed.Failure, "submit_timeout")
	assert.Contains(t, failed.NextStep, "may have submitted")

	content := "x" + strings.Repeat("é\n", 20_000)
	r.ResponseHash = receipt.Sum([]byte(content))
	signed := w.Signed(r)
	w.Do("submit", signed, w.Supplier)
	w.Do("accept", on(w.Buyer, ref), w.Buyer)
	w.Do("advert_retire", args{"advert_ref": advert.String()}, w.Supplier)
	w.Restart()
	answer := func(content string) {
		done, err := json.Marshal(supplier.Done{Choices: supplier.Choices(content), Receipt: r, Signature: cardano.Must[cardano.Hex](signed["receipt_signature"].(string)), Escrow: ref})
		require.NoError(t, err)
		s.answer("/v1/job/one", http.StatusOK, string(done))
	}
	answer(content)
	first := markettest.Call[jobView](w, "get_job", poll)
	rest := markettest.Call[jobView](w, "get_job", poll.With(args{"offset": strconv.Itoa(first.NextOffset)}))
	assert.Equal(t, content, first.Result+rest.Result)
	assert.Zero(t, rest.NextOffset)
	assert.Equal(t, "valid", first.Verification.doubts())
	answer("something else")
	assert.Equal(t, "invalid response_hash", markettest.Call[jobView](w, "get_job", poll).Verification.doubts())
}

func TestOnlyOurOwnEscrowsJobIsSent(t *testing.T) {
	w, s := serving(t)
	advert := w.Advertise(nil)
	ref := w.Post(advert).EscrowRef
	send := func(ref cardano.OutRef) args { return commission(w, ref).With(args{"payload": markettest.Payload}) }
	post := func(wallet testbed.Wallet, escrow records.Escrow) cardano.OutRef {
		output := w.UTxO(ref).Output
		output.Datum = records.Encode(escrow)
		return cardano.OutRef{TxHash: w.Run(wallet, txbuild.Intent{Outputs: []cardano.Output{output}})}
	}
	stranger, escrow := w.NewWallet("stranger"), w.Escrow(ref)
	w.Refuses("send_job", send(ref).With(args{"payload": markettest.Payload + " "}), fault.InvalidArgument, "prompt_hash")
	w.Refuses("send_job", send(ref).With(args{"buyerAddress": stranger.Address.String()}), marketplace.CodeNotYours, "posted and funded")
	w.Refuses("send_job", send(post(stranger, escrow)), marketplace.CodeNotYours, "posted and funded")
	escrow.Advert = payAdvert(w, stranger, termsAt(t, w, advert))
	w.Refuses("send_job", send(post(w.Buyer, escrow)), marketplace.CodeNotListed, "stranger's")
	unsent := markettest.Call[markettest.Built](w, "post_escrow", by(w.Buyer).With(markettest.Order(advert)))
	w.Refuses("send_job", send(unsent.EscrowRef), marketplace.CodeWrongState, "not confirmed yet")
	assert.Empty(t, s.requests())
}

func TestEveryPartOfAReceiptIsChecked(t *testing.T) {
	w := markettest.Start(t)
	ref := w.Post(w.Advertise(nil)).EscrowRef
	honest := w.Claim(ref)
	verify := func(signed, more args) string {
		return markettest.Call[verification](w, "verify_receipt", signed.With(args{"escrow_ref": ref.String(), "result": "Hello."}).With(more)).doubts()
	}
	assert.Equal(t, "incomplete on_chain", verify(w.Signed(honest), nil))
	spoilers := map[string]func(*receipt.Receipt){
		"escrow_ref":   func(r *receipt.Receipt) { r.Escrow.Index++ },
		"prompt_hash":  func(r *receipt.Receipt) { r.PromptHash[0]++ },
		"supplier_pkh": func(r *receipt.Receipt) { r.Supplier[0]++ },
		"agent_did":    func(r *receipt.Receipt) { r.AgentDID = "" },
	}
	spoilt := map[string]args{}
	for name, spoil := range spoilers {
		r := honest
		spoil(&r)
		spoilt[name] = w.Signed(r).With(args{"escrow_ref": ref.String()})
	}
	spoilt["signature"] = w.Signed(honest).With(args{"receipt_signature": w.Buyer.SignBytes([]byte(w.Signed(honest)["receipt"].(string))).String()})
	for name, signed := range spoilt {
		w.Refuses("submit", by(w.Supplier).With(signed), fault.InvalidArgument, "fails the check "+name)
	}

	w.Do("submit", w.Signed(honest), w.Supplier)
	for name, signed := range spoilt {
		assert.Equal(t, "invalid "+name+" on_chain", verify(signed, nil))
	}
	assert.Equal(t, "valid", verify(w.Signed(honest), nil))
	assert.Equal(t, "invalid response_hash", verify(w.Signed(honest), args{"result": "Hello. "}))
	assert.Equal(t, "invalid signature", verify(w.Signed(honest), args{"supplier_pub_key_hex": w.Buyer.PublicKey().String()}))
	assert.Equal(t, "invalid fields", verify(w.Signed(honest), args{"receipt": "{}"}))
	assert.Equal(t, "incomplete response_hash", markettest.Call[verification](w, "verify_receipt", w.Signed(honest)).doubts())
	honest.WallclockMS++
	assert.Equal(t, "invalid on_chain", verify(w.Signed(honest), nil))
}

func TestASpeechJob(t *testing.T) {
	w, s := serving(t)
	record := w.Record("speaker")
	record.Capabilities = []string{"audio.synthesize.v1"}
	w.Agent = w.PutIdentity(record)
	job := args{"payload": "Hello.", "request": `{"voice":"nova"}`}
	ref := w.Do("post_escrow", job.With(args{"advert_ref": w.Advertise(args{"capability_id": record.Capabilities[0]}).String()}), w.Buyer).EscrowRef
	s.answer("/v1/audio/synthesize", http.StatusAccepted, `{"job_id":"one"}`)
	w.Refuses("send_job", commission(w, ref).With(args{"payload": "Hello."}), fault.InvalidArgument, "prompt_hash")
	markettest.Call[jobView](w, "send_job", commission(w, ref).With(job))

	r, _ := w.Serve(ref)
	signed := w.Signed(r)
	done := fmt.Sprintf(`{"audio_b64":"SGVsbG8u","receipt":%s,"receipt_signature":%q}`, signed["receipt"], signed["receipt_signature"])
	s.answer("/v1/audio/synthesize/one", http.StatusOK, done)
	got := markettest.Call[jobView](w, "get_job", commission(w, ref).With(args{"job_id": "one"}))
	assert.Equal(t, []string{"SGVsbG8u", "valid"}, []string{got.Result, got.Verification.doubts()})
	assert.Equal(t, "valid", markettest.Call[verification](w, "verify_receipt", signed.With(args{"result": done})).doubts())
}

func TestAClaimDoesNotMakeTheBuyerWaitForKoios(t *testing.T) {
	w := markettest.Start(t)
	advert := w.Advertise(nil)
	w.FreezeKoios(true)
	ref := w.Post(advert).EscrowRef
	w.Claim(ref)
	// The id is checked after the buyer, and before the supplier is called.
	w.Refuses("get_job", commission(w, ref).With(args{"job_id": "not an id"}), fault.InvalidArgument, "job_id")
}
