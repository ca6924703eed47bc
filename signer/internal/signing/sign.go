package signing

import (
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

const (
	// MaxHolds is the most that wait at once.
	MaxHolds = 20

	maxReason       = 500
	maxLoggedPayees = 10
)

// The codes of a signature that is not given.
const (
	Held    fault.Code = "held"
	Refused fault.Code = "refused"
)

// Signer is a Desk with its key.
type Signer struct {
	*Desk
	key *keys.Key
}

// NewSigner gives desk the key's wallet.
func NewSigner(desk Desk, key *keys.Key) *Signer {
	desk.Address, desk.KeySource = key.Address(), key.Source()
	return &Signer{&desk, key}
}

// Decision is the answer to a request, as it has been recorded.
type Decision struct {
	Verdict  policy.Verdict  `json:"verdict"`
	TxHash   cardano.Hash32  `json:"txHash,omitzero"`
	Outflow  amount.Lovelace `json:"outflowLovelace"`
	Witness  *tx.Witness     `json:"witness,omitzero"`
	SignedTx cardano.Hex     `json:"signedTxCbor,omitzero"`
	Approved bool            `json:"approvedByOwner,omitzero"`
	Repeat   bool            `json:"alreadySigned,omitzero" doc:"It was not charged again"`
	Findings policy.Findings `json:"findings,omitempty"`
	// HeldUntil is set for a hold.
	HeldUntil tool.Time  `json:"heldUntil,omitzero"`
	AuditHead audit.Head `json:"auditHead"`
	Next      string     `json:"next"`
}

// Sign decodes, judges, records and only then signs. An error means that no decision
// could be made or recorded; a hold or a refusal is a Decision.
func (s *Signer) Sign(request Request) (Decision, error) {
	p, err := s.Policy.Current()
	if err != nil {
		return Decision{}, err
	}
	request.Reason = preview.Line(request.Reason, maxReason)
	e, unreadable := decode(s.Address, s.Config.Network, request)

	var d Decision
	err = s.Log.Update(func(t *audit.Tx) (err error) {
		if unreadable != nil {
			d = Decision{Verdict: policy.Refuse, Findings: policy.Findings{*unreadable}}
		} else if d, err = s.decide(t, p, e, request); err != nil {
			return err
		}
		err = record(t, p, e, request, d)
		d.AuditHead = t.Head
		return err
	})
	if err != nil {
		return Decision{}, err
	}

	if d.Verdict == policy.Sign {
		d.Witness = new(s.key.Sign(d.TxHash))
		if e.Whole != nil {
			d.SignedTx = e.Whole.WithWitnesses(*d.Witness)
		}
	}
	d.Next = s.next(d)
	return d, nil
}

// decide judges, and debits the budget or places a hold accordingly.
func (s *Signer) decide(t *audit.Tx, p policy.Policy, e *effects.Effects, request Request) (Decision, error) {
	j, err := s.judge(t, p, e)
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Verdict: j.verdict(), TxHash: e.Body.Hash, Outflow: e.Outflow, Findings: j.findings}
	switch {
	case d.Verdict == policy.Refuse:
		return d, nil
	case j.repeat:
		d.Repeat = true
		return d, nil
	case d.Verdict == policy.Sign:
		d.Approved = j.approved()
		if err := t.Charge(e.Outflow, e.Spent); err != nil {
			return d, err
		}
		return d, t.Settle(j.subject, audit.Signed)
	case j.hold != nil:
		d.HeldUntil = tool.Time(j.hold.Expires())
		return d, nil
	}
	d.HeldUntil = tool.Time(t.Now.Add(audit.HoldTime))
	return d, t.PutHold(audit.Hold{
		Subject: j.subject, Data: request.Data, BodyOnly: request.BodyOnly, Network: s.Config.Network,
		Outflow: e.Outflow, Daily: p.DailyLimits(e), Findings: j.findings, Reason: request.Reason,
	})
}

var events = map[policy.Verdict]audit.Event{policy.Sign: audit.Signed, policy.Hold: audit.Held, policy.Refuse: audit.Refused}

// record logs a decision, and demotes the signer if it is one failure too many.
// e is nil for bytes that could not be read.
func record(t *audit.Tx, p policy.Policy, e *effects.Effects, request Request, d Decision) error {
	entry := audit.Record{
		Event: events[d.Verdict], By: request.By, TxHash: d.TxHash, Outflow: d.Outflow, Findings: d.Findings,
		Approved: d.Approved, Repeat: d.Repeat, Reason: request.Reason, Policy: p.Digest,
	}
	identity := d.TxHash
	if e != nil {
		describe(&entry, e)
	} else {
		identity = cardano.Sum32(request.Data)
	}
	if err := t.Append(entry); err != nil || d.Verdict == policy.Sign || t.Paused || t.Demoted {
		return err
	}
	if strikes := t.Strike(identity); strikes >= p.DemoteAfter {
		note := fmt.Sprintf("%d different transactions were held or refused within an hour.", strikes)
		return t.Append(audit.Record{Event: audit.Demoted, By: audit.BySigner, Note: note})
	}
	return nil
}

func describe(entry *audit.Record, e *effects.Effects) {
	entry.Tokens, entry.Payees = e.Leaving, payees(e)
	for _, mint := range e.Mints {
		entry.Mints = append(entry.Mints, audit.Mint{Asset: mint.Asset, Quantity: mint.Quantity})
	}
	for _, output := range e.Outputs {
		if output.Role == effects.AgentTransfer {
			entry.NewOwners = append(entry.NewOwners, output.Owner)
		}
	}
}

func payees(e *effects.Effects) (addresses []string) {
	for _, output := range e.Outputs {
		if output.Role == effects.Change || len(addresses) == maxLoggedPayees {
			continue
		}
		if address := output.Address.String(); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (s *Signer) next(d Decision) string {
	switch {
	case d.Verdict == policy.Hold:
		return fmt.Sprintf("Ask the owner to run this in their own terminal, then sign the same transaction again. Do not split or rebuild it to get round the policy.\n    %s",
			s.Config.Command("approve "+d.TxHash.String()))
	case d.Verdict == policy.Refuse:
		return "It is not held: approval does not lift a refusal."
	case d.SignedTx != nil:
		return "Call vector_submit_transaction with signedTxCbor or, if the builder built it, with txHash and witness."
	default:
		return "Call vector_submit_transaction with txHash and witness."
	}
}

// Err gives a hold or a refusal as a failure, and nil for a signature.
func (d Decision) Err() error {
	if d.Verdict == policy.Sign {
		return nil
	}
	code, opening := Refused, "REFUSED. Nothing was signed."
	if d.Verdict == policy.Hold {
		code, opening = Held, fmt.Sprintf("%s It is held for the owner until %s.", opening, d.HeldUntil)
	}
	if !d.TxHash.IsZero() {
		opening += fmt.Sprintf("\n\nHash: %s\nNet outflow: %s", d.TxHash, d.Outflow)
	}
	return &fault.Error{Code: code, Standalone: true, Message: fmt.Sprintf("%s\n\n%s\n%s", opening, d.Findings, d.Next)}
}

// Summary gives the figures of a signature.
func (d Decision) Summary() string {
	text := fmt.Sprintf("Hash: %s\nNet outflow: %s\nAudit head: %s\n", d.TxHash, d.Outflow, d.AuditHead)
	if d.Approved {
		text += "The owner approved it.\n" + d.Findings.String()
	}
	if d.Repeat {
		text += "It was signed before, and is not charged again.\n"
	}
	return text
}

// Text implements tool.Result for a signature.
func (d Decision) Text() string {
	text := fmt.Sprintf("# Signed\n\n%sWitness: %s\n", d.Summary(), d.Witness)
	if d.SignedTx != nil {
		text += fmt.Sprintf("\nSigned CBOR:\n```\n%s\n```\n", d.SignedTx)
	}
	return text + "\n" + d.Next
}
