package wallet

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// CodeCopyMistake refuses a hash or a witness that does not fit the transaction.
const CodeCopyMistake fault.Code = "copy_mistake"

var errNoWitness = fault.Invalid("witness", "give txHash with the witness from vector_signer_sign, or signedTxCbor.")

type submission struct {
	TxHash    cardano.Hash32 `json:"txHash,omitzero"`
	Witnesses []tx.Witnesses `json:"witness,omitzero" max:"64"`
	Signed    tx.CBOR        `json:"signedTxCbor,omitzero"`
}

type receipt struct {
	TxHash   cardano.Hash32 `json:"txHash"`
	Status   tracker.Status `json:"status" enum:"pending,confirmed"`
	Repeated bool           `json:"alreadySubmitted"`
	Link     string         `json:"explorerUrl,omitempty"`
	NextStep string         `json:"nextStep"`
}

func (t tools) submit(ctx context.Context, in submission) (receipt, error) {
	signed, err := t.assemble(ctx, in)
	if err != nil {
		return receipt{}, err
	}
	accepted, err := t.Submit(ctx, signed)
	hash := signed.Body.Hash
	out := receipt{TxHash: hash, Status: accepted.Status, Repeated: accepted.Repeated, Link: t.Link("transaction", hash.String())}
	out.NextStep = "Call vector_await_transaction to see it confirm. Further payments need not wait."
	if accepted.Repeated {
		out.NextStep = "It had been submitted before, and pays only once. Call vector_await_transaction, and do not build it again."
	}
	return out, err
}

// assemble joins the witnesses to the transaction, and catches what was miscopied.
func (t tools) assemble(ctx context.Context, in submission) (*tx.Tx, error) {
	cbor := []byte(in.Signed)
	if len(cbor) == 0 {
		if in.TxHash.IsZero() {
			return nil, errNoWitness
		}
		record, known, err := t.Record(ctx, in.TxHash)
		if err != nil {
			return nil, err
		}
		if !known {
			return nil, fault.New(fault.NotFound, "this builder has no transaction %s: the hash is miscopied, or the builder has restarted. Submit again with the build's txCbor as signedTxCbor, beside the same witness.", in.TxHash)
		}
		if cbor = record.CBOR; len(in.Witnesses) == 0 && !record.IsSubmitted() {
			return nil, errNoWitness
		}
	}
	signed, err := tx.Decode(cbor)
	if err == nil && len(in.Witnesses) > 0 {
		signed, err = tx.Decode(signed.WithWitnesses(slices.Concat(in.Witnesses...)...))
	}
	if err != nil {
		return nil, fault.Invalid("signedTxCbor", "is not a whole transaction: %v.", err)
	}
	if !in.TxHash.IsZero() && in.TxHash != signed.Body.Hash {
		return nil, fault.New(CodeCopyMistake, "signedTxCbor hashes to %s, not to txHash. One of them is miscopied; nothing was sent.", signed.Body.Hash)
	}
	for _, witness := range signed.Witnesses {
		if !witness.Verify(signed.Body.Hash) {
			return nil, fault.New(CodeCopyMistake, "a witness is not a signature of transaction %s. It is miscopied, or belongs to another transaction; nothing was sent.", signed.Body.Hash)
		}
	}
	return t.Collect(ctx, signed)
}

func (r receipt) Text() string {
	return fmt.Sprintf("# Transaction Submitted\n\nTransaction Hash: %s\nStatus: %s\n%s\n%s\n", r.TxHash, r.Status, linkLine(r.Link), r.NextStep)
}
