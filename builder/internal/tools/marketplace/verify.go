package marketplace

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// outcome is what one check of a receipt found.
type outcome string

const (
	passed    outcome = "passed"
	failed    outcome = "failed"
	unchecked outcome = "unchecked"
)

type check struct {
	Name    string  `json:"check"`
	Outcome outcome `json:"outcome" enum:"passed,failed,unchecked"`
	Detail  string  `json:"detail,omitzero"`
}

func compare[T comparable](name string, got, want T) check {
	if got == want {
		return check{Name: name, Outcome: passed}
	}
	return check{name, failed, fmt.Sprintf("the receipt has %s, and should have %s.", quote(fmt.Sprint(got)), quote(fmt.Sprint(want)))}
}

// signedReceipt is embedded in the arguments of a tool that takes a receipt.
type signedReceipt struct {
	Receipt   tool.JSON   `json:"receipt" doc:"The receipt's JSON object"`
	Signature cardano.Hex `json:"receipt_signature"`
}

// check compares a receipt with its escrow, and gives the hash that belongs on chain.
// The key and the response's hash are nil if they are not known.
func (r signedReceipt) check(s standing, key cardano.Hex, response *cardano.Hash32) ([]check, cardano.Hash32) {
	read, message, err := receipt.Read([]byte(r.Receipt))
	if err != nil {
		return []check{{"fields", failed, fmt.Sprintf("the receipt %v.", err)}}, cardano.Hash32{}
	}
	origin := check{"escrow_ref", unchecked, "Koios does not show yet which output was posted."}
	if s.origin != (cardano.OutRef{}) {
		origin = compare(origin.Name, read.Escrow, s.origin)
	}
	result := check{"response_hash", unchecked, "pass the result."}
	if response != nil {
		result = compare(result.Name, read.ResponseHash, *response)
	}
	signature := check{Name: "signature", Outcome: passed}
	switch {
	case key == nil:
		signature.Outcome, signature.Detail = unchecked, "no record lists the supplier's key: pass supplier_pub_key_hex."
	case len(key) != ed25519.PublicKeySize || cardano.Sum28(key) != s.Supplier:
		signature.Outcome, signature.Detail = failed, "the public key is not that of the escrow's supplier."
	case !ed25519.Verify(ed25519.PublicKey(key), message, r.Signature):
		signature.Outcome, signature.Detail = failed, "the supplier's key did not sign this receipt."
	}
	return []check{
		{Name: "fields", Outcome: passed}, origin,
		compare("prompt_hash", read.PromptHash, s.PromptHash),
		compare("supplier_pkh", read.Supplier, s.Supplier),
		compare("agent_did", read.AgentDID, show(records.Canonical(s.Agent))),
		result, signature,
	}, receipt.ResultHash(message, r.Signature)
}

// checkRecorded compares a receipt's hash with the one that Submit recorded.
func (s standing) checkRecorded(hash cardano.Hash32) check {
	const name = "on_chain"
	isSubmitted := s.State == records.EscrowSubmitted && s.ReceiptHash != nil
	switch {
	case !isSubmitted && !s.settledBy.IsZero():
		return check{name, failed, fmt.Sprintf("the escrow was %s with nothing submitted.", s.state())}
	case !isSubmitted:
		return check{name, unchecked, fmt.Sprintf("no Submit is seen yet: the escrow is %s. Try again shortly.", s.state())}
	case s.evidence == ambiguous:
		return check{name, unchecked, "several outputs have the escrow's terms, and Koios does not show yet which is the one."}
	case hash != *s.ReceiptHash:
		return check{name, failed, "the supplier recorded another receipt's hash on chain."}
	}
	return check{Name: name, Outcome: passed}
}

// verification is a receipt's verdict.
type verification struct {
	Verdict  string    `json:"verdict" enum:"valid,invalid,incomplete" doc:"Valid proves who answered, not that the answer is good"`
	Checks   []check   `json:"checks"`
	State    string    `json:"state" doc:"The escrow's"`
	AcceptBy tool.Time `json:"accept_by,omitzero" doc:"Accept by then whatever the verdict, or lose the buyer bond too"`
}

func (m *Market) verify(ctx context.Context, s standing, signed signedReceipt, key cardano.Hex, response *cardano.Hash32) (verification, error) {
	if key == nil && !s.Agent.IsZero() {
		found, err := m.identities.Read(ctx, identity.Wanted{Agents: []cardano.Hash32{s.Agent}}, view.Query{})
		if err != nil {
			return verification{}, err
		}
		if agent, err := found.Agent(s.Agent); err == nil {
			key = publicKey(agent, s.Supplier)
		}
	}
	checks, hash := signed.check(s, key, response)
	if !hash.IsZero() {
		checks = append(checks, s.checkRecorded(hash))
	}
	out := verification{Verdict: "valid", Checks: checks, State: s.state()}
	if s.unspent {
		out.AcceptBy = s.view().AcceptBy
	}
	has := func(o outcome) bool { return slices.ContainsFunc(checks, func(c check) bool { return c.Outcome == o }) }
	if has(failed) {
		out.Verdict = "invalid"
	} else if has(unchecked) {
		out.Verdict = "incomplete"
	}
	return out, nil
}

func (v verification) Text() string {
	text := "# Receipt: " + v.Verdict + "\n\n"
	for _, c := range v.Checks {
		text += strings.TrimSpace(fmt.Sprintf("- %s: %s. %s", c.Name, c.Outcome, c.Detail)) + "\n"
	}
	return text + "\n" + kit.Rows(row("Escrow", v.State), row("Accept, whatever the verdict, by", show(v.AcceptBy)))
}

type verifyArguments struct {
	locator
	signedReceipt
	Result       *tool.Verbatim  `json:"result,omitzero" doc:"The result's exact text; for chat, OCR and speech, the supplier's whole JSON answer"`
	ResponseHash *cardano.Hash32 `json:"response_hash,omitzero" doc:"In place of result, if you hashed it yourself"`
	PublicKey    cardano.Hex     `json:"supplier_pub_key_hex,omitzero" doc:"By default from the agent's record"`
	Submitted    cardano.OutRef  `json:"submitted_ref,omitzero"`
}

func (m *Market) verifyReceipt(ctx context.Context, in verifyArguments) (verification, error) {
	if in.Result != nil && in.ResponseHash != nil {
		return verification{}, fault.Invalid("response_hash", "stands in place of result. Give one or the other.")
	}
	_, s, err := m.locate(ctx, in.locator, in.Submitted)
	if err != nil {
		return verification{}, err
	}
	if kind := supplier.KindOf(s.Capability); in.Result != nil && kind == supplier.Template {
		in.ResponseHash = new(receipt.Sum([]byte(*in.Result)))
	} else if in.Result != nil {
		result, err := kind.ReadResult([]byte(*in.Result))
		if err != nil {
			return verification{}, fault.Invalid("result", "%v. Pass the supplier's whole JSON answer, or the response_hash that vector_marketplace_get_job gave.", err)
		}
		in.ResponseHash = &result.ResponseHash
	}
	return m.verify(ctx, s, in.signedReceipt, in.PublicKey, in.ResponseHash)
}
