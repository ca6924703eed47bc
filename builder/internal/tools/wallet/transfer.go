package wallet

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	// maxMemo is how many characters of a memo are searched and matched.
	maxMemo             = 1024
	shownCounterparties = 3
)

// transfer is a transaction as one wallet sees it.
type transfer struct {
	chain.TxSummary
	// transferDetails is nil for a transaction that the index lists but does not describe yet.
	*transferDetails
}

func (t transfer) lacksDetails() bool { return t.transferDetails == nil }

// compare gives the chain's order, oldest first.
func (t transfer) compare(other transfer) int {
	return cmp.Or(cmp.Compare(t.Height, other.Height), cmp.Compare(t.blockIndex, other.blockIndex))
}

type transferDetails struct {
	blockIndex int
	fee        amount.Lovelace
	failed     bool
	// spends is set if any input was the wallet's.
	spends bool
	// change is what the wallet gained, less what it spent.
	change cardano.Tally
	// counterparties are the first few payees if the wallet spends, and otherwise payers.
	counterparties    []cardano.Address
	counterpartyCount int
	memo              string
}

func detailsOf(info chain.TxInfo, wallet []cardano.Address) *transferDetails {
	d := &transferDetails{blockIndex: info.BlockIndex, fee: info.Fee, failed: info.ScriptsFailed, memo: memoOf(info.Metadata)}
	for _, input := range info.Inputs {
		if slices.Contains(wallet, input.Address) {
			d.spends = true
			d.change.Sub(input.Value)
		}
	}
	for _, output := range info.Outputs {
		if slices.Contains(wallet, output.Address) {
			d.change.Add(output.Value)
		}
	}
	others, counted := info.Inputs, map[cardano.Address]bool{}
	if d.spends {
		others = info.Outputs
	}
	for _, other := range others {
		if counted[other.Address] || other.Address.IsZero() || slices.Contains(wallet, other.Address) {
			continue
		}
		if counted[other.Address] = true; len(counted) <= shownCounterparties {
			d.counterparties = append(d.counterparties, other.Address)
		}
	}
	d.counterpartyCount = len(counted)
	return d
}

// memoOf reads a CIP-20 message: under label 674, a list of lines named msg. Wallets
// also write one text there, or leave out the name.
func memoOf(metadata jsontext.Value) string {
	var (
		labels struct {
			Message jsontext.Value `json:"674"`
		}
		named struct {
			Lines jsontext.Value `json:"msg"`
		}
		lines = make([]string, 1)
	)
	read := func(text jsontext.Value, into any) bool {
		return json.Unmarshal(text, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) == nil
	}
	if !read(metadata, &labels) {
		return ""
	} else if !read(labels.Message, &named) {
		named.Lines = labels.Message
	}
	if !read(named.Lines, &lines[0]) && !read(named.Lines, &lines) {
		return ""
	}
	// The ledger takes 64 bytes of text at a time, so a full line goes on in the next.
	const fullLine = 64 - (utf8.UTFMax - 1)
	var memo strings.Builder
	for i, line := range lines {
		if i > 0 && len(lines[i-1]) < fullLine {
			memo.WriteByte(' ')
		}
		memo.WriteString(line)
	}
	return untrusted.Clean(memo.String(), maxMemo)
}

// plainMemo drops what differs between two copies of one memo: case, and the spaces
// that cutting it into lines adds or loses.
func plainMemo(memo string) string {
	return strings.ToLower(strings.Join(strings.Fields(untrusted.Clean(memo, maxMemo+1)), ""))
}
