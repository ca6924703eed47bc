// Package validators finds the contracts' scripts, whose deployed
// bytecode is not part of this project, and deploys them on a devnet. No script is
// used unless it has the hash that was asked for.
package validators

import (
	"context"
	"fmt"
	"sync"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Unavailable is the code of a script that could not be had from anywhere.
const Unavailable fault.Code = "script_unavailable"

// Chain is the part of the chain client that scripts come from.
type Chain interface {
	Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error)
}

// Source finds deployed scripts. It keeps each one that it has read, so it is for
// a deployment's few hashes and not for a caller's.
type Source struct {
	chain  Chain
	folder Folder
	known  sync.Map // cardano.Hash28 to cardano.Script
}

// NewSource does no I/O.
func NewSource(chain Chain, folder Folder) *Source { return &Source{chain: chain, folder: folder} }

// Found is a script, with the UTxO to reference instead of attaching it, if there is one.
type Found struct {
	Script    cardano.Script
	Reference *cardano.UTxO
}

// Addresses gives the scripts' own addresses, where their reference UTxOs are published.
func Addresses(hashes ...cardano.Hash28) []cardano.Address {
	addresses := make([]cardano.Address, len(hashes))
	for i, hash := range hashes {
		addresses[i] = cardano.ScriptAddress(hash)
	}
	return addresses
}

// References gives the outputs where contracts are published, for those that have one.
func References(contracts ...network.Contract) []cardano.OutRef {
	var refs []cardano.OutRef
	for _, contract := range contracts {
		if !contract.Reference.TxHash.IsZero() {
			refs = append(refs, contract.Reference)
		}
	}
	return refs
}

// Find prefers a reference among published, and otherwise gives what Script does.
// It passes over a reference with a datum or tokens: a validator could take that
// for one of its other inputs, and whoever put it there could spend it.
func (s *Source) Find(ctx context.Context, hash cardano.Hash28, published []cardano.UTxO) (Found, error) {
	for i, utxo := range published {
		plain := utxo.Datum == nil && utxo.DatumHash.IsZero() && len(utxo.Value.Tokens) == 0
		if plain && utxo.Script != nil && utxo.Script.Hash() == hash {
			return Found{Script: *utxo.Script, Reference: &published[i]}, nil
		}
	}
	script, err := s.Script(ctx, hash)
	return Found{Script: script}, err
}

// Script takes a script from the folder, or else from Koios.
func (s *Source) Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error) {
	if script, ok := s.known.Load(hash); ok {
		return script.(cardano.Script), nil
	}
	script, found, err := s.folder.read(hash)
	if err != nil {
		return script, fault.New(Unavailable, "The builder's file for script %s is unreadable or wrong. Its operator must repair VECTOR_SCRIPTS_DIR.", hash).Because(err)
	}
	if !found {
		if script, err = s.download(ctx, hash); err != nil {
			return cardano.Script{}, err
		}
	}
	s.known.Store(hash, script)
	return script, nil
}

func (s *Source) download(ctx context.Context, hash cardano.Hash28) (cardano.Script, error) {
	script, err := s.chain.Script(ctx, hash)
	switch {
	case err == nil && script.Hash() == hash:
		return script, nil
	case err == nil:
		err = fmt.Errorf("the script that Koios gave has hash %s", script.Hash())
	case fault.CodeOf(err) != fault.NotFound:
		return script, err
	}
	return script, fault.New(Unavailable, "Script %s has no reference UTxO and Koios does not have it. The builder's operator can supply it in VECTOR_SCRIPTS_DIR.", hash).Because(err)
}
