package wallet

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	shownInputs   = 5
	shownMetadata = 1500
)

type transactionQuery struct {
	TxHash cardano.Hash32 `json:"txHash"`
	tool.Paging
}

type transaction struct {
	TxHash     cardano.Hash32  `json:"txHash"`
	Status     tracker.Status  `json:"status"`
	Depth      uint64          `json:"depth,omitzero"`
	Block      uint64          `json:"block,omitzero"`
	Time       tool.Time       `json:"time,omitzero"`
	Fee        amount.Lovelace `json:"fee"`
	InputCount int             `json:"inputCount"`
	Inputs     []utxoRow       `json:"inputs" doc:"The first few, once the transaction is indexed"`
	Outputs    []utxoRow       `json:"outputs"`
	Metadata   string          `json:"metadata,omitempty" doc:"JSON written by the sender, cut if long"`
	Link       string          `json:"explorerUrl,omitempty"`
	tool.Page
}

func (t tools) transaction(ctx context.Context, in transactionQuery) (transaction, error) {
	out := transaction{TxHash: in.TxHash, Link: t.Link("transaction", in.TxHash.String())}
	var outputs []cardano.UTxO
	var (
		tip    chain.IndexTip
		depth  uint64
		asking sync.WaitGroup
	)
	asking.Go(func() { tip, _ = t.IndexTip(ctx) }) // without it, a block counts as the newest
	asking.Go(func() { depth = t.DefaultDepth(ctx) })
	infos, err := t.TxInfo(ctx, chain.Whole, in.TxHash)
	asking.Wait()
	if len(infos) == 1 {
		info := infos[0]
		out.Block, out.Time, out.Fee, out.InputCount, outputs = info.Height, tool.Time(info.Time), info.Fee, len(info.Inputs), info.Outputs
		out.Metadata = untrusted.Clean(string(info.Metadata), shownMetadata)
		for _, input := range info.Inputs[:min(len(info.Inputs), shownInputs)] {
			out.Inputs = append(out.Inputs, newUTxORow(input, detail{}))
		}
		verdict := tracker.DecideIndexed(info, tip, depth)
		out.Status, out.Depth = verdict.Status, verdict.Depth
	} else if outputs, err = t.unindexed(ctx, &out, err); err != nil {
		return out, err
	}
	out.Outputs, out.Page = tool.PaginateWithin(outputs, in.Paging, func(utxo cardano.UTxO) utxoRow { return newUTxORow(utxo, inList) })
	return out, nil
}

// unindexed describes a transaction from this builder's own record of it.
func (t tools) unindexed(ctx context.Context, out *transaction, indexErr error) ([]cardano.UTxO, error) {
	record, known, _ := t.Record(ctx, out.TxHash)
	if !known && indexErr != nil {
		return nil, indexErr
	} else if !known {
		return nil, fault.New(fault.NotFound, "transaction %s is not in the index, which can trail by minutes, and did not pass through this builder. If it was just sent, use vector_await_transaction.", out.TxHash)
	}
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return nil, err
	}
	out.Fee, out.InputCount = decoded.Body.Fee, len(decoded.Body.Inputs)
	outputs := make([]cardano.UTxO, len(decoded.Body.Outputs))
	for i, output := range decoded.Body.Outputs {
		outputs[i] = cardano.UTxO{Ref: cardano.OutRef{TxHash: out.TxHash, Index: uint32(i)}, Output: output}
	}
	verdict, err := t.Await(ctx, out.TxHash, 0, 0)
	out.Status, out.Depth = verdict.Status, verdict.Depth
	return outputs, err
}

func (t transaction) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Transaction %s\n\nStatus: %s\n", t.TxHash, t.Status)
	if t.Depth > 0 {
		fmt.Fprintf(&text, "Depth: %d\n", t.Depth)
	}
	if !t.Time.IsZero() {
		fmt.Fprintf(&text, "Block: %d\nTime: %s\n", t.Block, t.Time)
	}
	fmt.Fprintf(&text, "Fee: %s\n%s", t.Fee, linkLine(t.Link))
	if t.Metadata != "" {
		fmt.Fprintf(&text, "Metadata (the sender's text): %s\n", untrusted.Quote(t.Metadata, shownMetadata+1))
	}
	fmt.Fprintf(&text, "\nInputs (%d, showing %d):\n", t.InputCount, len(t.Inputs))
	for i, row := range t.Inputs {
		row.write(&text, i+1)
	}
	fmt.Fprintf(&text, "\nOutputs (%d):\n", t.Total)
	for i, row := range t.Outputs {
		row.write(&text, t.Offset+i+1)
	}
	return text.String() + t.Footer()
}

func linkLine(url string) string {
	if url == "" {
		return ""
	}
	return "[View on Explorer](" + url + ")\n"
}
