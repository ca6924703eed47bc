package jobs_test

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// rogue is a supplier that a test scripts. Left alone, it serves one job honestly.
type rogue struct {
	*process
	w      *world
	advert cardano.OutRef
	// result is the members of its answer beside the receipt, and response their hash.
	result   string
	response cardano.Hash32
	// onSend and onPoll replace its answers.
	onSend, onPoll http.HandlerFunc

	received atomic.Pointer[string]
	done     atomic.Pointer[string]
}

func (w *world) rogue(capability string) *rogue {
	r := &rogue{process: w.start(seller), w: w, result: `"choices":[{"message":{"content":"Hello."}}]`, response: receipt.Sum([]byte("Hello."))}
	r.advert = r.do("advert_post", args{
		"did": agent.String(), "capability_id": capability, "model": "rogue", "endpoint_url": endpoint, "max_output_tokens": "100",
		"max_processing_ms": "300000", "price_lovelace": "2000000", "supplier_bond_lovelace": "0", "buyer_bond_lovelace": "1000000",
	})
	r.onSend = func(reply http.ResponseWriter, _ *http.Request) {
		r.deliver()
		fmt.Fprint(reply, `{"job_id":"one"}`)
	}
	r.onPoll = func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, *r.done.Load()) }
	mux, route := http.NewServeMux(), supplier.KindOf(capability).Route()
	mux.HandleFunc("GET /status", answer(http.StatusOK, `{"status":"free"}`))
	mux.HandleFunc("GET "+route+"/one", func(reply http.ResponseWriter, request *http.Request) { r.onPoll(reply, request) })
	mux.HandleFunc("POST "+route, func(reply http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.received.Store(new(string(body)))
		r.onSend(reply, request)
	})
	site.Store(new(http.Handler(mux)))
	return r
}

func answer(status int, body string) http.HandlerFunc {
	return func(reply http.ResponseWriter, _ *http.Request) {
		reply.WriteHeader(status)
		fmt.Fprint(reply, body)
	}
}

func stall(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

// claim takes the only escrow, whether or not its job was sent.
func (r *rogue) claim() receipt.Receipt {
	utxo := r.w.escrows()[0]
	escrow, _ := records.Decode[records.Escrow](utxo.Datum)
	r.do("claim", args{"escrow_ref": utxo.Ref.String(), "advert_ref": r.advert.String(), "prompt_hash": escrow.PromptHash.String()})
	return receipt.Receipt{PromptHash: escrow.PromptHash, ResponseHash: r.response, Model: "rogue", Supplier: seller.KeyHash, Escrow: utxo.Ref, AgentDID: records.Canonical(agent).String()}
}

// deliver claims and submits.
func (r *rogue) deliver() {
	claimed := r.claim()
	message, _ := claimed.Message()
	signature := seller.SignBytes(message).String()
	r.do("submit", args{"escrow_ref": claimed.Escrow.String(), "receipt": string(message), "receipt_signature": signature})
	r.done.Store(new(fmt.Sprintf(`{%s,"receipt":%s,"receipt_signature":%q}`, r.result, message, signature)))
}

// say makes its result a text, with an honest receipt.
func (r *rogue) say(text string) {
	quoted, _ := json.Marshal(text)
	r.result, r.response = fmt.Sprintf(`"choices":[{"message":{"content":%s}}]`, quoted), receipt.Sum([]byte(text))
}
