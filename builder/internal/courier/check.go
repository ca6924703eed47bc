package courier

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// CodeMismatch refuses a transaction that is not what the builder was asked for.
const CodeMismatch fault.Code = "builder_mismatch"

// The tools whose transactions follow from their arguments alone.
const (
	outputsTool     = "vector_build_transaction"
	coinTool        = "vector_build_send_apex"
	consolidateTool = "vector_build_consolidate"
)

// Vector's fees. A hosted builder's word on them would prove nothing, so they are
// fixed here, with room for a small rise.
const (
	feePerByte       = 45
	feeConstant      = 156_253
	feeMarginPercent = 10
)

func mismatch(format string, args ...any) error {
	return fault.New(CodeMismatch, "the builder's transaction is not what was asked for: %s. It was not signed. Tell the user, who should stop using this builder.", fmt.Sprintf(format, args...))
}

// checkHosted judges a hosted builder's transaction by its bytes alone.
func checkHosted(built *tx.Tx, wallet cardano.Address, step journal.Step, earlier []journal.Attempt) error {
	for _, attempt := range earlier {
		replaced, err := tx.Decode(attempt.CBOR)
		if err != nil {
			return err
		}
		shared := slices.ContainsFunc(replaced.Body.Inputs, func(input cardano.OutRef) bool { return slices.Contains(built.Body.Inputs, input) })
		if !shared && !attempt.Dead {
			return mismatch("it shares no input with %s, which it replaces, so both could confirm", attempt.Hash)
		}
	}
	// Any other tool or argument asks for more than a plain payment, which the signer's policy judges.
	var asked plainPayment
	if slices.Contains([]string{outputsTool, coinTool, consolidateTool}, step.Tool) && tool.Decode(step.Arguments, &asked) == nil {
		return asked.check(built, cmp.Or(asked.ChangeAddress, wallet))
	}
	return nil
}

// plainPayment has the arguments of the three tools.
type plainPayment struct {
	Outputs       []output        `json:"outputs,omitzero"`
	Recipient     cardano.Address `json:"recipientAddress,omitzero"`
	Amount        amount.AP3X     `json:"amount,omitzero"`
	SendAll       bool            `json:"sendAll,omitzero"`
	IncludeTokens bool            `json:"includeTokens,omitzero"`
	Metadata      tool.JSON       `json:"metadata,omitzero"`
	ChangeAddress cardano.Address `json:"changeAddress,omitzero"`

	// These change nothing that is checked.
	Replaces    cardano.Hash32   `json:"replaces,omitzero"`
	Inputs      []cardano.OutRef `json:"inputs,omitzero"`
	AllowScript bool             `json:"allowScriptAddress,omitzero"`
}

type output struct {
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Assets   tool.Assets     `json:"assets,omitzero"`
}

// check need not know the inputs: the ledger makes them equal to the outputs and the
// fee, so whatever is not paid as asked comes back as change.
func (p plainPayment) check(built *tx.Tx, wallet cardano.Address) error {
	body := built.Body
	// Whatever is not named here must be absent, including any field that bodies gain later.
	rest := *body
	rest.Hash, rest.Raw, rest.Inputs, rest.Outputs, rest.Fee, rest.TTL, rest.AuxDataHash, rest.NetworkID = cardano.Hash32{}, nil, nil, nil, 0, nil, nil, nil
	if !reflect.ValueOf(rest).IsZero() || !built.IsValid {
		return mismatch("it does more than pay, such as minting, staking, voting, donating or running a script")
	}
	if body.TTL == nil {
		return mismatch("it never expires")
	}
	if err := p.checkOutputs(body.Outputs, wallet); err != nil {
		return err
	}
	if err := p.checkMetadata(built); err != nil {
		return err
	}
	// The witness set is not counted as it came, since padding there would excuse any fee.
	size := len(body.Raw) + len(built.AuxData) + ledger.WitnessSize
	if most := amount.Lovelace((feeConstant + feePerByte*size) * (100 + feeMarginPercent) / 100); body.Fee > most {
		return mismatch("its fee is %s, and a transaction of its size needs at most %s", body.Fee, most)
	}
	return nil
}

func (p plainPayment) checkOutputs(outputs []cardano.Output, wallet cardano.Address) error {
	if p.Amount > 0 {
		p.Outputs = []output{{Address: p.Recipient, Lovelace: p.Amount.Lovelace()}}
	}
	if len(outputs) < len(p.Outputs) {
		return mismatch("it has %d outputs for %d payments", len(outputs), len(p.Outputs))
	}
	for i, got := range outputs {
		if got.Datum != nil || !got.DatumHash.IsZero() || got.Script != nil {
			return mismatch("output %d carries a datum or a script", i)
		}
		if i >= len(p.Outputs) {
			if !p.mayTakeChange(i, got, wallet) {
				return mismatch("output %d sends what is left to %s", i, got.Address)
			}
			continue
		}
		asked := p.Outputs[i]
		value, err := asked.Assets.With(asked.Lovelace, "assets")
		switch {
		case err != nil:
			return err
		case got.Address != asked.Address:
			return mismatch("output %d pays %s, not %s", i, got.Address, asked.Address)
		case got.Value.Coin != value.Coin:
			return mismatch("output %d pays %s, not %s", i, got.Value.Coin, value.Coin)
		case !slices.Equal(got.Value.Tokens, value.Tokens):
			return mismatch("output %d holds other tokens", i)
		}
	}
	return nil
}

// mayTakeChange wants the wallet's exact address: one with the same payment key and
// another stake key would hand the stake to someone else.
func (p plainPayment) mayTakeChange(position int, change cardano.Output, wallet cardano.Address) bool {
	switch {
	case p.SendAll && p.IncludeTokens:
		return change.Address == p.Recipient
	case p.SendAll && position == 0:
		return change.Address == p.Recipient && len(change.Value.Tokens) == 0
	default:
		return change.Address == wallet
	}
}

func (p plainPayment) checkMetadata(built *tx.Tx) (err error) {
	var asked []byte
	if p.Metadata != "" {
		if asked, err = txbuild.MetadataFromJSON([]byte(p.Metadata)); err != nil {
			return fault.Invalid("metadata", "%v.", err)
		}
	}
	hash := built.Body.AuxDataHash
	if !bytes.Equal(built.AuxData, asked) || (hash != nil) != (asked != nil) || hash != nil && *hash != cardano.Sum32(asked) {
		return mismatch("its memo differs")
	}
	return nil
}
