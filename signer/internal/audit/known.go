package audit

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// knownOutput is a record that a signed transaction makes.
type knownOutput struct {
	Address cardano.Address `json:"address"`
	Coin    amount.Lovelace `json:"coin"`
	Tokens  []cardano.Token `json:"tokens,omitempty"`
	Datum   []byte          `json:"datum"`
}

// Recall adds to a wallet what the log knows of these inputs, and of its key.
func (t *Tx) Recall(w *effects.Wallet, inputs []cardano.OutRef) (err error) {
	for _, input := range inputs {
		known, found, err := getJSON[knownOutput](t.outputs, inputKey(input))
		if err != nil {
			return err
		}
		if found {
			w.KnownInputs = append(w.KnownInputs, cardano.Output{Address: known.Address, Value: cardano.NewValue(known.Coin, known.Tokens...), Datum: known.Datum})
		}
	}
	if w.Key.Use == keys.Shared {
		key := w.KeyHash()
		w.SharedWallet, _, err = getJSON[cardano.Hash28](t.shared, key[:])
	}
	return err
}

// Remember keeps what Recall will need of a transaction that is signed.
func (t *Tx) Remember(e *effects.Effects) error {
	for i, output := range e.Outputs {
		if !output.Lasts() {
			continue
		}
		key := inputKey(cardano.OutRef{TxHash: e.Body.Hash, Index: uint32(i)})
		if err := putJSON(t.outputs, key, knownOutput{output.Address, output.Value.Coin, output.Value.Tokens, output.Datum}); err != nil {
			return err
		}
	}
	if e.NewSharedWallet == nil {
		return nil
	}
	return putJSON(t.shared, e.KeyHash[:], e.NewSharedWallet.Hash())
}
