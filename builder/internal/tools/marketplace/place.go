package marketplace

import (
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// place is where an advert or an escrow is kept.
type place struct {
	utxo     cardano.UTxO
	contract network.Contract
}

// decodeAt fills the record whose contract holds the output: the present one, or the first marketplace's.
func decodeAt(utxo cardano.UTxO, what string, contract network.Contract, record records.Decodable, legacy network.Contract, legacyRecord records.Decodable) (place, error) {
	if utxo.Address == legacy.Address() {
		contract, record = legacy, legacyRecord
	}
	if utxo.Address != contract.Address() || records.DecodeInto(record, utxo.Datum) != nil {
		return place{}, fault.New(fault.NotFound, "%s is not an %s: it is at another address, or its datum is malformed.", utxo.Ref, what)
	}
	return place{utxo, contract}, nil
}

// decodeAll gives the records that decode and pass a test.
func decodeAll[T any](utxos []cardano.UTxO, decode func(cardano.UTxO) (T, error), keep func(T) bool) (kept []T) {
	for _, utxo := range utxos {
		if record, err := decode(utxo); err == nil && keep(record) {
			kept = append(kept, record)
		}
	}
	return kept
}
