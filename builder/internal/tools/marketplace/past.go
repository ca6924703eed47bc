package marketplace

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// maxLookups bounds the transactions that one call asks Koios about, to stay within its
// rate limit. The answers are kept, so the next call gets further.
const maxLookups = 480

// pastTx is what matters here of a transaction in a block.
type pastTx struct {
	hash   cardano.Hash32
	height uint64
	// signers own its inputs. Vector's Koios does not serve the required signers.
	signers []cardano.Hash28
	// spends and outputs are those at scripts.
	spends  []pastSpend
	outputs []cardano.UTxO
}

type pastSpend struct {
	ref     cardano.OutRef
	address cardano.Address
	// redeemer is nil if Koios did not give it.
	redeemer []byte
}

func pastOf(info chain.TxInfo) *pastTx {
	t := &pastTx{hash: info.Hash, height: info.Height}
	for _, input := range info.Inputs {
		if key, isKey := input.Address.PaymentKey(); isKey {
			t.signers = append(t.signers, key)
			continue
		}
		spend := pastSpend{ref: input.Ref, address: input.Address}
		if i := slices.IndexFunc(info.Redeemers, func(r chain.Redeemer) bool { return r.Spends == input.Ref }); i >= 0 {
			spend.redeemer = info.Redeemers[i].Data
		}
		t.spends = append(t.spends, spend)
	}
	for _, output := range info.Outputs {
		if _, isScript := output.Address.PaymentScript(); isScript {
			t.outputs = append(t.outputs, output)
		}
	}
	return t
}

// spendsAt lists what the transaction took from an address.
func (t *pastTx) spendsAt(address cardano.Address) []pastSpend {
	return slices.DeleteFunc(slices.Clone(t.spends), func(spend pastSpend) bool { return spend.address != address })
}

// past describes those of the transactions that Koios has.
func (m *Market) past(ctx context.Context, hashes ...cardano.Hash32) (map[cardano.Hash32]*pastTx, error) {
	found := map[cardano.Hash32]*pastTx{}
	var unknown []cardano.Hash32
	for _, hash := range hashes {
		if t, known := m.transactions.Get(hash); known {
			found[hash] = t
		} else if len(unknown) < maxLookups && !slices.Contains(unknown, hash) {
			unknown = append(unknown, hash)
		}
	}
	infos, err := m.kit.TxInfo(ctx, chain.Whole, unknown...)
	for _, info := range infos {
		found[info.Hash] = pastOf(info)
		m.transactions.Add(info.Hash, found[info.Hash])
	}
	return found, err
}

// pastOutput finds an output at a script, spent or not, and the transaction that made it.
func (m *Market) pastOutput(ctx context.Context, what string, ref cardano.OutRef) (cardano.UTxO, *pastTx, error) {
	found, err := m.past(ctx, ref.TxHash)
	if err != nil {
		return cardano.UTxO{}, nil, err
	}
	maker, known := found[ref.TxHash]
	if !known {
		return cardano.UTxO{}, nil, fault.New(CodeIndexBehind, "Koios does not have the transaction of the %s %s. It can trail the chain by minutes: check the reference, or try again.", what, ref)
	}
	i := slices.IndexFunc(maker.outputs, func(output cardano.UTxO) bool { return output.Ref == ref })
	if i < 0 {
		return cardano.UTxO{}, nil, fault.New(fault.NotFound, "%s is not an %s.", ref, what)
	}
	return maker.outputs[i], maker, nil
}
