package devnet

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/conway"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// fields is the data of an error, whose shape each code decides.
type fields map[string]any

func refusal(code int, message string, data any) *ogmios.Error {
	return &ogmios.Error{Code: code, Message: message, Data: encode(data)}
}

type txParams struct {
	Transaction struct {
		CBOR cardano.Hex `json:"cbor"`
	} `json:"transaction"`
	Additional ogmios.UTxOs `json:"additionalUtxo"`
}

func readTxParams(params jsontext.Value) (given txParams, refused *ogmios.Error) {
	if err := json.Unmarshal(params, &given); err != nil {
		return given, invalidRequest("%v", err)
	} else if given.Transaction.CBOR == nil {
		return given, invalidRequest("transaction.cbor is missing")
	}
	return given, nil
}

func undecodable(err error) *ogmios.Error {
	reasons := fields{"conway": err.Error()}
	for _, era := range []string{"shelley", "allegra", "mary", "alonzo", "babbage"} {
		reasons[era] = "the devnet reads only Conway transactions"
	}
	return refusal(ogmios.InvalidParams, "Invalid transaction; it is not well-formed in any era.", reasons)
}

func (d *Devnet) submitRPC(_ context.Context, params jsontext.Value) (parts, *ogmios.Error) {
	given, refused := readTxParams(params)
	if refused != nil {
		return nil, refused
	}
	hash, rejection := d.submit(given.Transaction.CBOR)
	if rejection != nil {
		return nil, rejection.rpcError()
	}
	return parts{encode(map[string]ogmios.TxID{"transaction": {ID: hash}})}, nil
}

type validator struct {
	Index   uint32 `json:"index"`
	Purpose string `json:"purpose"`
}

func validatorOf(pointer ledger.Pointer) validator {
	return validator{pointer.Index, pointer.Purpose.String()}
}

type evaluation struct {
	Validator validator     `json:"validator"`
	Budget    *ogmios.Units `json:"budget,omitzero"`
	Error     *ogmios.Error `json:"error,omitzero"`
}

// evaluate runs the scripts and, like Ogmios, checks no fee, balance or signature.
func (d *Devnet) evaluate(ctx context.Context, params jsontext.Value) (parts, *ogmios.Error) {
	given, refused := readTxParams(params)
	if refused != nil {
		return nil, refused
	}
	decoded, err := tx.Decode(given.Transaction.CBOR)
	if err != nil {
		return nil, undecodable(err)
	}
	parsed, err := conway.NewConwayTransactionFromCbor(decoded.Raw)
	if err != nil {
		return nil, undecodable(err)
	}
	utxos, refused := d.resolve(decoded.Body, given.Additional)
	if refused != nil {
		return nil, refused
	}
	inputs, redeemers := slices.SortedFunc(slices.Values(decoded.Body.Inputs), cardano.OutRef.Compare), 0
	for key := range parsed.WitnessSet.WsRedeemers.Iter() {
		redeemers++
		pointer := ledger.Pointer{Purpose: ledger.Purpose(key.Tag), Index: key.Index}
		if pointer.Purpose == ledger.Spend && int(key.Index) < len(inputs) && pick(utxos, inputs[key.Index:][:1]) == nil {
			return nil, scriptRefusal(&ledger.ScriptError{Pointer: pointer, Err: ledger.ErrExtraRedeemer}, nil)
		}
	}
	if redeemers == 0 {
		return parts{[]byte("[]")}, nil
	}
	used, err := d.Env().Evaluate(ctx, decoded.Raw, utxos)
	if failure, ok := errors.AsType[*ledger.ScriptError](err); ok {
		var spent []cardano.UTxO
		if failure.Pointer.Purpose == ledger.Spend && int(failure.Pointer.Index) < len(inputs) {
			spent = pick(utxos, inputs[failure.Pointer.Index:][:1])
		}
		return nil, scriptRefusal(failure, spent)
	} else if err != nil {
		return nil, refusal(3004, "Unable to create the evaluation context from the given transaction.", fields{"reason": err.Error()})
	}
	var budgets []evaluation
	for _, pointer := range slices.SortedFunc(maps.Keys(used), func(a, b ledger.Pointer) int {
		return cmp.Or(cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Index, b.Index))
	}) {
		budgets = append(budgets, evaluation{Validator: validatorOf(pointer), Budget: new(ogmios.Units(used[pointer]))})
	}
	return parts{encode(budgets)}, nil
}

// resolve finds a body's outputs on the chain, in the mempool and among the additional.
func (d *Devnet) resolve(body *tx.Body, additional []cardano.UTxO) (utxos []cardano.UTxO, refused *ogmios.Error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	var differing []cardano.OutRef
	for _, given := range additional {
		if known := d.lookUp(given.Ref); known != nil && !slices.Equal(known.AppendCBOR(nil), given.AppendCBOR(nil)) {
			differing = append(differing, given.Ref)
		}
	}
	if differing != nil {
		return nil, refusal(3002, "Some additional UTxO entries differ from the ledger's.", fields{"overlappingOutputReferences": ogmios.ReferencesOf(differing)})
	}
	for _, ref := range namedBy(body) {
		if known := d.lookUp(ref); known != nil {
			utxos = append(utxos, *known)
		}
	}
	utxos = append(utxos, additional...)
	// Scripts do not see collateral, so any output stands in for one that is unknown.
	for _, ref := range body.Collateral {
		if pick(utxos, []cardano.OutRef{ref}) == nil && !slices.Contains(slices.Concat(body.Inputs, body.ReferenceInputs), ref) {
			utxos = append(utxos, cardano.UTxO{Ref: ref, Output: cardano.Output{Address: cardano.EnterpriseAddress(cardano.Hash28{})}})
		}
	}
	return utxos, nil
}

// scriptRefusal describes a failure, given the output that the script guards, if any.
func scriptRefusal(failure *ledger.ScriptError, guarded []cardano.UTxO) *ogmios.Error {
	at := validatorOf(failure.Pointer)
	var cause *ogmios.Error
	switch message := failure.Error(); {
	case errors.Is(failure, ledger.ErrExtraRedeemer):
		cause = refusal(3110, message, fields{"extraneousRedeemers": []validator{at}})
	case errors.Is(failure, ledger.ErrMissingScript):
		cause = refusal(3011, message, fields{"missingScripts": []validator{at}})
	case errors.Is(failure, ledger.ErrMissingDatum) && guarded[0].DatumHash.IsZero():
		cause = refusal(3013, message, fields{"unsuitableOutputReference": ogmios.ReferencesOf([]cardano.OutRef{guarded[0].Ref})[0]})
	case errors.Is(failure, ledger.ErrMissingDatum):
		cause = refusal(3111, message, fields{"missingDatums": []cardano.Hash32{guarded[0].DatumHash}})
	default:
		cause = refusal(3012, message, fields{"validationError": failure.Err.Error(), "traces": failure.Traces})
	}
	return refusal(3010, "Some scripts of the transactions terminated with error(s).", []evaluation{{Validator: at, Error: cause}})
}
