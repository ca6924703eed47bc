package wallet

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	// searchedPerCall is how many transactions one call reads in search of a memo or a payment.
	searchedPerCall = 900
	shownMemo       = 200
)

type historyQuery struct {
	addressPage
	From tool.Time `json:"from,omitzero" doc:"Time"`
	To   tool.Time `json:"to,omitzero" doc:"Time, excluded"`
	Memo string    `json:"memo,omitzero" doc:"Part of one"`
	Full bool      `json:"full,omitzero" doc:"All tokens, whole memos"`
}

type historyRow struct {
	TxHash            cardano.Hash32    `json:"txHash"`
	Block             uint64            `json:"block"`
	Time              tool.Time         `json:"time"`
	Fee               *amount.Lovelace  `json:"fee,omitzero" doc:"Absent, with all that follows, while the index has no details"`
	FeePaid           bool              `json:"feePaid,omitzero" doc:"The wallet funded the transaction"`
	Net               *coinSum          `json:"netLovelace,omitzero" doc:"The wallet's gain, or loss if negative, the fee included"`
	Tokens            []tokenChange     `json:"tokens,omitempty"`
	TokenKinds        int               `json:"tokenKinds,omitzero"`
	Counterparties    []cardano.Address `json:"counterparties,omitempty" doc:"The first payees if feePaid, and otherwise payers"`
	CounterpartyCount int               `json:"counterpartyCount,omitzero" doc:"Given if not all are listed"`
	Memo              string            `json:"memo,omitempty" doc:"The sender's text"`
	Failed            bool              `json:"failed,omitzero" doc:"A script failed, and only collateral was taken"`
	// position counts from the newest transaction, at 0.
	position int
}

type tokenChange struct {
	Unit   cardano.Asset `json:"unit"`
	Name   string        `json:"name,omitempty" doc:"Anyone can mint any name"`
	Change string        `json:"change" doc:"Negative if it left the wallet"`
}

func newHistoryRow(t transfer, full bool) historyRow {
	row := historyRow{TxHash: t.Hash, Block: t.Height, Time: tool.Time(t.Time)}
	if t.lacksDetails() {
		return row
	}
	row.Fee, row.FeePaid, row.Net, row.Failed = &t.fee, t.spends, &coinSum{&t.change.Coin}, t.failed
	if row.Counterparties = t.counterparties; t.counterpartyCount > len(t.counterparties) {
		row.CounterpartyCount = t.counterpartyCount
	}
	assets := t.change.Assets()
	if row.TokenKinds, row.Memo = len(assets), t.memo; !full {
		assets, row.Memo = assets[:min(len(assets), inList.tokens)], untrusted.Clean(t.memo, shownMemo)
	}
	for _, asset := range assets {
		row.Tokens = append(row.Tokens, tokenChange{asset, asset.NameText(), t.change.Quantity(asset).String()})
	}
	return row
}

type history struct {
	Address      cardano.Address `json:"address"`
	Transactions []historyRow    `json:"transactions"`
	tool.Page
	Uncounted bool           `json:"totalIsLowerBound,omitzero"`
	Searched  int            `json:"searched,omitzero" doc:"With memo: how many of the total this call looked at, from offset"`
	Index     *indexProgress `json:"index,omitzero" doc:"Newer transactions are missing"`
}

func (h *histories) history(ctx context.Context, in historyQuery) (out history, err error) {
	query := chain.HistoryQuery{From: time.Time(in.From), Before: time.Time(in.To), Offset: min(in.Offset, math.MaxInt32), Limit: min(in.Limit, tool.MaxLimit)}
	if !in.To.IsZero() && !query.From.Before(query.Before) {
		return out, fault.Invalid("to", "must be after from.")
	}
	memo, err := wantedMemo(in.Memo)
	if err != nil {
		return out, err
	} else if memo != "" {
		query.Limit = searchedPerCall
	}
	progress := h.askProgress(ctx)
	transfers, listed, err := h.read(ctx, in.Address, query)
	if out.Index = progress(); err != nil {
		return out, err
	}
	var found []int
	for i, t := range transfers {
		if memo == "" || t.lacksDetails() || strings.Contains(plainMemo(t.memo), memo) {
			found = append(found, i)
		}
	}
	out.Transactions, _ = tool.PaginateWithin(found, tool.Paging{Limit: in.Limit}, func(i int) historyRow {
		row := newHistoryRow(transfers[i], in.Full)
		row.position = in.Offset + i
		return row
	})
	covered := len(transfers)
	if shown := len(out.Transactions); shown < len(found) {
		covered = found[shown]
	}
	out.Address, out.Uncounted, out.Page = in.Address, listed.AtLeast, tool.PageOf(listed.Total, in.Offset, covered)
	if memo != "" {
		out.Searched = covered
	}
	return out, nil
}

// wantedMemo gives an argument in the form in which memos are compared.
func wantedMemo(memo string) (string, error) {
	if length := utf8.RuneCountInString(memo); length > maxMemo {
		return "", fault.Invalid("memo", "has %d characters; the most is %d.", length, maxMemo)
	}
	return plainMemo(memo), nil
}

func (r historyRow) write(text *strings.Builder) {
	fmt.Fprintf(text, "%s\n   Block: %d | Time: %s", r.TxHash, r.Block, r.Time)
	if r.Fee == nil {
		text.WriteString(" | The index has no details yet\n")
		return
	}
	direction, payer := "From", " (the sender's)"
	if r.FeePaid {
		direction, payer = "To", ""
	}
	fmt.Fprintf(text, " | Fee: %s%s | Net: %s\n", r.Fee, payer, r.Net)
	if r.Failed {
		text.WriteString("   Failed: a script failed, and only collateral was taken\n")
	}
	for _, address := range r.Counterparties {
		fmt.Fprintf(text, "   %s: %s\n", direction, address)
	}
	if more := r.CounterpartyCount - len(r.Counterparties); more > 0 {
		fmt.Fprintf(text, "   %s: %d more\n", direction, more)
	}
	for _, token := range r.Tokens {
		fmt.Fprintf(text, "   Token: %s %s (%s)\n", token.Change, token.Unit.Label(), token.Unit)
	}
	if more := r.TokenKinds - len(r.Tokens); more > 0 {
		fmt.Fprintf(text, "   Tokens: %d more, which history shows with full\n", more)
	}
	if r.Memo != "" {
		fmt.Fprintf(text, "   Memo (the sender's text): %s\n", untrusted.Quote(r.Memo, maxMemo+1))
	}
}

func (h history) Text() string {
	var text strings.Builder
	if len(h.Transactions) == 0 {
		fmt.Fprintf(&text, "No transactions found for %s.\n", h.Address)
	} else {
		fmt.Fprintf(&text, "# Transactions of %s\n\nTotal: %d\n\n", h.Address, h.Total)
	}
	for _, row := range h.Transactions {
		fmt.Fprintf(&text, "%d. ", row.position+1)
		row.write(&text)
	}
	if h.Searched > 0 {
		fmt.Fprintf(&text, "\nTransactions %d to %d were searched for the memo.\n", h.Offset+1, h.Offset+h.Searched)
	}
	if h.Uncounted {
		text.WriteString("\nThe index does not count, so the total may be higher.\n")
	}
	return text.String() + h.Footer() + "\n" + h.Index.line()
}
