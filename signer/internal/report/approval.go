package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Approval is a hold as it is put to the owner.
type Approval struct {
	preview.Preview
	signing.Waiting
}

// ApprovalOf describes a hold.
func ApprovalOf(w signing.Waiting) Approval { return Approval{preview.Of(w.Effects), w} }

// shownPayees is the most that the screen of a plain payment lists.
const shownPayees = 20

// Text is what the owner reads before deciding: the totals, and then who gets what. For
// anything but a plain payment, that is the whole transaction.
func (w Approval) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Leaving the wallet: %s, with a fee of %s\n", w.cost(), w.Fee)
	for _, token := range w.TokensLeaving {
		fmt.Fprintf(&b, "  and %s\n", token)
	}
	if w.Reserved > 0 {
		fmt.Fprintf(&b, "  and up to %s more when its escrow is settled\n", w.Reserved)
	}
	payees := w.payees()
	fmt.Fprintf(&b, "Payees: %d\n%sExpires: %s\nHeld until %s, because:\n%s", len(payees), w.memo(), w.expiry(), clockTime(time.Time(w.Expires)), w.Findings)
	if w.Reason != "" {
		fmt.Fprintf(&b, "The agent's own words, unchecked: %s\n", untrusted.Quote(w.Reason, signing.MaxReason+1))
	}
	fmt.Fprintf(&b, "Daily limit when it was held: %s\nSigned in the last 24 hours: %s\nOthers approved, not yet signed: %s\n", w.Daily, w.Committed, w.Promised)
	if w.Key.Use == keys.Wallet {
		fmt.Fprintf(&b, "Wallet: %s\n", w.Wallet)
	}
	b.WriteString("\n")
	if w.Hold.Payment.IsZero() {
		b.WriteString(w.Preview.Text() + "An approval covers this one transaction.\n")
	} else {
		writePayees(&b, payees)
		fmt.Fprintf(&b, "Hash: %s\nAn approval covers this payment once, on any inputs, with a fee of up to %s.\n", w.TxHash, w.Hold.MostFee)
	}
	if w.Approved {
		b.WriteString("It is approved, and the agent has yet to sign it.\n")
	}
	return b.String()
}

func (w Approval) cost() string {
	if w.CostUnknown {
		return w.Outflow.String() + " OR MORE (the cost is not stated)"
	}
	return w.Outflow.String()
}

// leaving names tokens by their number only, since their names are strangers' text.
func (w Approval) leaving() string {
	if len(w.TokensLeaving) == 0 {
		return w.cost()
	}
	return fmt.Sprintf("%s and %d kind(s) of token", w.cost(), len(w.TokensLeaving))
}

// Headline is one line with no stranger's text in it.
func (w Approval) Headline() string {
	return fmt.Sprintf("%s to %d payee(s), held for %s", w.leaving(), len(w.payees()), policy.JoinRules(w.Findings.Rules()))
}

type payee struct {
	address cardano.Address
	coin    amount.Lovelace
	tokens  []preview.Token
}

// payees sums the outputs by address: those with tokens first, then the largest. A sum
// cannot overflow, since such a transaction is refused.
func (w Approval) payees() (all []payee) {
	place := map[cardano.Address]int{}
	for _, output := range w.Outputs {
		if output.Role == effects.Change {
			continue
		}
		i, seen := place[output.Address]
		if !seen {
			i, place[output.Address], all = len(all), len(all), append(all, payee{address: output.Address})
		}
		all[i].coin, all[i].tokens = all[i].coin+output.Lovelace, append(all[i].tokens, output.Tokens...)
	}
	slices.SortStableFunc(all, func(a, b payee) int {
		return cmp.Or(cmp.Compare(len(b.tokens), len(a.tokens)), cmp.Compare(b.coin, a.coin))
	})
	return all
}

func writePayees(b *strings.Builder, payees []payee) {
	var rest amount.Lovelace
	for i, p := range payees {
		if i >= shownPayees {
			rest += p.coin
			continue
		}
		fmt.Fprintf(b, "%s to %s\n", p.coin, p.address)
		for _, token := range p.tokens {
			fmt.Fprintf(b, "  and %s\n", token)
		}
	}
	if len(payees) > shownPayees {
		fmt.Fprintf(b, "%s to %d more payees. Answer `list`, or use --json, to see them.\n", rest, len(payees)-shownPayees)
	}
}

// memo gives a CIP-20 message as text, and any other metadata as it is.
func (w Approval) memo() string {
	whole := w.Effects.Whole
	switch {
	case w.Effects.Body.AuxDataHash == nil:
		return ""
	case whole == nil:
		return "Memo: there is metadata, but the agent gave only the body, so it cannot be shown\n"
	}
	if lines, only := memoIn(whole.AuxData); only {
		return "Memo: " + untrusted.Quote(preview.Line(strings.Join(lines, ""), maxMemo), maxMemo+1) + "\n"
	}
	return "Metadata: " + untrusted.Quote(w.Metadata, maxMemo+1) + "\n"
}

const maxMemo = 1000

// memoIn reads auxiliary data that is a message under label 674 and nothing else.
func memoIn(auxData []byte) (lines []string, only bool) {
	var tagged cbor.RawTag
	var parts map[uint64]cbor.RawMessage
	if cbor.Unmarshal(auxData, &tagged) == nil && cbor.Unmarshal(tagged.Content, &parts) == nil && len(parts) == 1 {
		auxData = parts[0]
	}
	var labels map[uint64]map[string][]string
	if cbor.Unmarshal(auxData, &labels) != nil {
		return nil, false
	}
	lines = labels[674]["msg"]
	return lines, lines != nil && len(labels) == 1 && len(labels[674]) == 1
}

// expiry gives the time on each chain that the transaction may be meant for: a slot is
// a second since that chain's start.
func (w Approval) expiry() string {
	const farthest = 1 << 33 // some 270 years
	slot := w.Effects.Body.TTL
	if slot == nil || *slot > farthest {
		return "never"
	}
	chains := []network.Network{network.Mainnet, network.Testnet}
	if known, ok := network.ByName(w.Hold.Network); ok {
		chains = []network.Network{known}
	}
	var times []string
	for _, chain := range chains {
		times = append(times, clockTime(chain.SystemStart.Add(time.Duration(*slot)*time.Second))+" on "+chain.Name)
	}
	return strings.Join(times, ", or ")
}

func clockTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") }

// Question sums up what an approval allows. It comes last and has no stranger's text,
// so nothing can scroll it away or pass for it.
func (w Approval) Question() string {
	question := "Let " + w.leaving() + " leave"
	if w.Reserved > 0 {
		question += fmt.Sprintf(", and up to %s more when its escrow is settled", w.Reserved)
	}
	if total := w.Total(); total > w.Daily {
		question += fmt.Sprintf(", making %s signed or approved, OVER the daily limit of %s", total, w.Daily)
	}
	if len(w.Findings) > 0 {
		question += ", despite " + policy.JoinRules(w.Findings.Rules())
	}
	return question + "?"
}
