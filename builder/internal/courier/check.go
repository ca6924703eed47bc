package courier

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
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
	tokenTool       = "vector_build_send_tokens"
	consolidateTool = "vector_build_consolidate"
)

// Vector's fees. A hosted builder's word on them would prove nothing, so they are
// fixed here, with room for a small rise.
const (
	feePerByte       = 45
	feeConstant      = 156_253
	coinsPerUTxOByte = 4310
	feeMarginPercent = 10
)

var highestPrices = ledger.Params{Settings: ledger.Settings{CoinsPerUTxOByte: coinsPerUTxOByte * (100 + feeMarginPercent) / 100}}

func mismatch(format string, args ...any) error {
	return fault.New(CodeMismatch, "the builder's transaction is not what was asked for: %s. It was not signed. Tell the user, who should stop using this builder.", fmt.Sprintf(format, args...))
}

// checkHosted judges a hosted builder's transaction by its bytes alone.
func checkHosted(built *tx.Tx, wallet cardano.Address, step journal.Step) error {
	switch step.Tool {
	case outputsTool, coinTool, consolidateTool:
		return checkAs[request](built, wallet, step.Arguments)
	case tokenTool:
		return checkAs[tokenRequest](built, wallet, step.Arguments)
	default:
		return nil // only the signer's policy can judge it
	}
}

func checkAs[Request interface {
	check(*tx.Tx, cardano.Address) error
}](built *tx.Tx, wallet cardano.Address, arguments []byte) error {
	// The host writes the schemas, so an argument that is not known here must not switch the check off.
	var asked Request
	if err := tool.Decode(arguments, &asked); err != nil {
		return mismatch("it was built from arguments that cannot be checked (%v)", err)
	}
	return asked.check(built, wallet)
}

// request has the arguments of the tools other than tokenTool.
type request struct {
	compose.Composition
	commonArguments
	Amount        amount.AP3X `json:"amount,omitzero"`
	SendAll       bool        `json:"sendAll,omitzero"`
	IncludeTokens bool        `json:"includeTokens,omitzero"`
}

type commonArguments struct {
	Recipient     cardano.Address  `json:"recipientAddress,omitzero"`
	Metadata      tool.JSON        `json:"metadata,omitzero"`
	ChangeAddress cardano.Address  `json:"changeAddress,omitzero"`
	Inputs        []cardano.OutRef `json:"inputs,omitzero"`

	// These change nothing that is checked here.
	Replaces    cardano.Hash32 `json:"replaces,omitzero"`
	AllowScript bool           `json:"allowScriptAddress,omitzero"`
}

// check need not know what the inputs hold: the ledger makes them equal to the outputs and
// the fee, so whatever is not paid as asked comes back as change.
func (p request) check(built *tx.Tx, wallet cardano.Address) error {
	if err := cmp.Or(p.checkInputs(built.Body.Inputs), p.checkOutputs(built.Body.Outputs, cmp.Or(p.ChangeAddress, wallet)), p.checkMetadata(built)); err != nil {
		return err
	}
	if len(p.Spends)+len(p.Mints)+len(p.References)+len(p.Scripts) > 0 || !p.IsZero() {
		return nil // the rest follows from scripts and the chain, and the signer's policy judges it
	}
	return checkOnlyPays(built)
}

// checkInputs matters most to sendAll, whose amount is whatever the inputs hold.
func (p request) checkInputs(inputs []cardano.OutRef) error {
	for _, input := range inputs {
		isScripts := func(spend compose.Input) bool { return spend.Ref == input }
		if len(p.Inputs) > 0 && !slices.Contains(p.Inputs, input) && !slices.ContainsFunc(p.Spends, isScripts) {
			return mismatch("it spends %s, which is not among the inputs given", input)
		}
	}
	return nil
}

func checkOnlyPays(built *tx.Tx) error {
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
	// The witness set is not counted as it came, since padding there would excuse any fee.
	size := len(body.Raw) + len(built.AuxData) + ledger.WitnessSize
	if most := amount.Lovelace((feeConstant + feePerByte*size) * (100 + feeMarginPercent) / 100); body.Fee > most {
		return mismatch("its fee is %s, and a transaction of its size needs at most %s", body.Fee, most)
	}
	return nil
}

func (p request) checkOutputs(outputs []cardano.Output, wallet cardano.Address) error {
	if p.Amount > 0 {
		p.Outputs = []compose.Output{{Payment: compose.Payment{Address: p.Recipient, Coin: new(p.Amount.Lovelace())}}}
	}
	if len(outputs) < len(p.Outputs) {
		return mismatch("it has %d outputs for %d payments", len(outputs), len(p.Outputs))
	}
	for i, got := range outputs {
		locks := i < len(p.Outputs) && p.Outputs[i].Datum != ""
		if (got.Datum != nil || !got.DatumHash.IsZero()) && !locks || got.Script != nil {
			return mismatch("output %d carries a datum or a script", i)
		}
		if i >= len(p.Outputs) {
			if !p.mayTakeChange(i, got, wallet) {
				return mismatch("output %d sends what is left to %s", i, got.Address)
			}
			continue
		}
		switch asked := p.Outputs[i]; {
		case got.Address != asked.Address:
			return mismatch("output %d pays %s, not %s", i, got.Address, asked.Address)
		case asked.Coin != nil && got.Value.Coin != *asked.Coin:
			return mismatch("output %d pays %s, not %s", i, got.Value.Coin, *asked.Coin)
		case asked.Coin == nil && got.Value.Coin > highestPrices.MinCoin(got):
			return mismatch("output %d pays %s, not the minimum", i, got.Value.Coin)
		case !asked.Assets.Are(got.Value.Tokens):
			return mismatch("output %d holds other tokens", i)
		}
	}
	return nil
}

// mayTakeChange wants the wallet's exact address: one with the same payment key and
// another stake key would hand the stake to someone else.
func (p request) mayTakeChange(position int, change cardano.Output, wallet cardano.Address) bool {
	switch {
	case p.SendAll && p.IncludeTokens:
		return change.Address == p.Recipient
	case p.SendAll && position == 0:
		return change.Address == p.Recipient && len(change.Value.Tokens) == 0
	default:
		return change.Address == wallet
	}
}

func (p request) checkMetadata(built *tx.Tx) (err error) {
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
