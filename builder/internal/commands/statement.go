package commands

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// change is a gain or, if negative, a loss. In JSON it is a decimal string.
type change struct{ n big.Int }

func (c *change) UnmarshalText(text []byte) error { return c.n.UnmarshalText(text) }

func (c *change) MarshalText() ([]byte, error) { return c.n.MarshalText() }

// decimal gives lovelace in AP3X, without the unit.
func (c *change) decimal() string { return strings.TrimSuffix(amount.FormatBig(&c.n), " AP3X") }

type tokenChange struct {
	Unit   cardano.Asset `json:"unit"`
	Change *change       `json:"change"`
}

type entry struct {
	Time           time.Time         `json:"time"`
	TxHash         cardano.Hash32    `json:"txHash"`
	Block          uint64            `json:"block"`
	Net            *change           `json:"netLovelace"`
	Fee            amount.Lovelace   `json:"fee"`
	FeePaid        bool              `json:"feePaid"`
	Tokens         []tokenChange     `json:"tokens,omitzero"`
	Counterparties []cardano.Address `json:"counterparties,omitzero"`
	PartyCount     int               `json:"counterpartyCount,omitzero"`
	Memo           string            `json:"memo,omitzero"`
	Failed         bool              `json:"failed,omitzero"`
}

type indexTip struct {
	Block  uint64 `json:"block"`
	Behind uint64 `json:"blocksBehind"`
}

type statement struct {
	Address cardano.Address `json:"address"`
	Entries []entry         `json:"transactions"`
	// Net is the sum of the entries, fees included.
	Net   *change         `json:"netLovelace"`
	Fees  amount.Lovelace `json:"feesPaid"`
	Index indexTip        `json:"index,omitzero"`
}

type historyQuery struct {
	Address cardano.Address `json:"address"`
	From    tool.Time       `json:"from,omitzero"`
	To      tool.Time       `json:"to,omitzero"`
	Full    bool            `json:"full"`
	tool.Paging
}

type historyPage struct {
	Entries []entry  `json:"transactions"`
	Next    int      `json:"nextOffset"`
	Index   indexTip `json:"index"`
}

func statementCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "statement [ADDRESS]",
		Short: "List a wallet's transactions, for the books",
		Long:  "Lists confirmed transactions, oldest first. Their changes, which include the fees,\nadd up to the change in the balance. Days are in UTC.",
		Args:  cobra.MaximumNArgs(1),
	}
	from := cmd.Flags().String("from", "", "the first `day`, as 2027-01-01, or a time with its zone")
	to := cmd.Flags().String("to", "", "the last `day`, or the first time to leave out")
	asCSV := cmd.Flags().Bool("csv", false, "print it for a spreadsheet")
	open.runs(cmd, func(ctx context.Context, c *console, args []string) (err error) {
		query := historyQuery{Full: true, Paging: tool.Paging{Limit: tool.MaxLimit}}
		if query.From, err = parseBound("--from", *from, 0); err != nil {
			return err
		}
		if query.To, err = parseBound("--to", *to, 24*time.Hour); err != nil {
			return err
		}
		if query.Address, err = c.addressOr(ctx, args); err != nil {
			return err
		}
		s, err := c.statementOf(ctx, query)
		if err != nil {
			return err
		}
		if s.Index.Behind > 0 {
			c.notef("The index is %d block(s) behind the chain, so the newest transactions may be missing.", s.Index.Behind)
		}
		switch {
		case c.asJSON:
			return printJSON(c.out, s)
		case *asCSV:
			return s.writeCSV(c.out)
		default:
			return s.writeTable(c.out, c.Where)
		}
	})
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return cmd
}

// parseBound reads a time, or a day and adds intoDay to its start.
func parseBound(flag, text string, intoDay time.Duration) (bound tool.Time, err error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return tool.Time(day.Add(intoDay)), nil
	}
	// A bare number would be read as milliseconds.
	if text != "" && (!strings.Contains(text, "-") || bound.UnmarshalText([]byte(text)) != nil) {
		return bound, fault.Invalid(flag, "must be a day such as 2027-01-31, or a time with its zone such as 2027-01-31T09:00:00Z.")
	}
	return bound, nil
}

func (c *console) statementOf(ctx context.Context, query historyQuery) (statement, error) {
	s := statement{Address: query.Address, Net: new(change)}
	// A page can repeat transactions if more arrive in the second at which it starts.
	seen := map[cardano.Hash32]bool{}
	for {
		page, err := courier.AskPatiently[historyPage](ctx, c.Builder, "vector_get_transaction_history", query)
		if err != nil {
			return s, err
		}
		if len(s.Entries) == 0 {
			s.Index = page.Index
		}
		for _, e := range page.Entries {
			if e.Net == nil {
				return s, fault.New(courier.CodeBadAnswer, "the index lists transaction %s but has no amounts for it yet. Try again shortly.", e.TxHash)
			}
			if !seen[e.TxHash] {
				seen[e.TxHash], s.Entries, s.Fees = true, append(s.Entries, e), s.Fees+e.ownFee()
				s.Net.n.Add(&s.Net.n, &e.Net.n)
			}
		}
		if page.Next <= query.Offset || len(page.Entries) == 0 {
			slices.Reverse(s.Entries)
			return s, nil
		}
		query = query.after(page)
	}
}

// after asks for the next page by time. A count from the newest transaction would skip some
// if the next answer came from a server that is further behind.
func (q historyQuery) after(page historyPage) historyQuery {
	oldest := page.Entries[len(page.Entries)-1].Time
	if end := oldest.Add(time.Second); !end.Equal(time.Time(q.To)) {
		q.To, q.Offset = tool.Time(end), 0
	}
	q.Offset += len(page.Entries) - slices.IndexFunc(page.Entries, func(e entry) bool { return e.Time.Equal(oldest) })
	return q
}

func (e entry) ownFee() amount.Lovelace {
	if e.FeePaid {
		return e.Fee
	}
	return 0
}

func (e entry) tokens() string {
	var parts []string
	for _, token := range e.Tokens {
		if token.Change != nil {
			parts = append(parts, fmt.Sprintf("%s:%+d", token.Unit, &token.Change.n))
		}
	}
	return strings.Join(parts, " ")
}

func (e entry) parties() string {
	var parts []string
	for _, address := range e.Counterparties {
		parts = append(parts, address.String())
	}
	if e.PartyCount > len(parts) {
		parts = append(parts, fmt.Sprintf("and %d more", e.PartyCount-len(parts)))
	}
	return strings.Join(parts, " ")
}

func (s statement) writeCSV(out io.Writer) error {
	rows := [][]string{{"time", "txHash", "block", "change", "fee", "tokens", "counterparties", "memo"}}
	for _, e := range s.Entries {
		rows = append(rows, []string{
			e.Time.UTC().Format(time.DateTime), e.TxHash.String(), strconv.FormatUint(e.Block, 10), e.Net.decimal(),
			amount.AP3X(e.ownFee()).Decimal(), e.tokens(), e.parties(), asText(e.Memo),
		})
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// Where a comma is the decimal mark, a spreadsheet starts a new cell at each semicolon.
var formulaInCell = regexp.MustCompile(`;([\s"]*[=+@-])`)

// asText keeps a spreadsheet from running a stranger's text as a formula, or from
// turning it into a number or a date.
func asText(text string) string {
	text = formulaInCell.ReplaceAllString(untrusted.Clean(text, len(text)), ";'$1")
	if text != "" && !unicode.IsLetter([]rune(text)[0]) {
		return "'" + text
	}
	return text
}

func (s statement) writeTable(out io.Writer, where string) error {
	fmt.Fprintf(out, "%s on %s\n\n", s.Address, where)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Time (UTC)\tChange (AP3X)\tTransaction\tWith")
	for _, e := range s.Entries {
		details := []string{e.parties(), e.tokens()}
		if e.Memo != "" {
			details = append(details, untrusted.Quote(e.Memo, len(e.Memo)))
		}
		if e.Failed {
			details = append(details, "(failed: collateral forfeited)")
		}
		fmt.Fprintf(table, "%s\t%16s\t%s\t%s\n", e.Time.UTC().Format(time.DateTime), e.Net.decimal(), e.TxHash,
			strings.Join(slices.DeleteFunc(details, func(detail string) bool { return detail == "" }), "  "))
	}
	fmt.Fprintf(table, "Total\t%16s\t%d transaction(s), including %s in fees\n", s.Net.decimal(), len(s.Entries), s.Fees)
	return table.Flush()
}
