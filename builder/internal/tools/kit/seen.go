package kit

import (
	"context"
	"encoding/json/v2"
	"log/slog"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Together these bound the memory that callers' scripts can take.
const (
	maxSeenScripts = 512
	maxSeenBytes   = 128 << 10
)

// seenScripts lets a script be named by its hash once it has been given. Each caller has
// its own: a stranger's blueprint could give the same script's fields other names.
type seenScripts struct {
	recent *lru.Cache[seenKey, []byte] // the JSON of a blueprint.Contract
	stored *journal.Table[blueprint.Contract]
}

type seenKey struct {
	caller string
	hash   cardano.Hash28
}

func newSeenScripts() seenScripts {
	return seenScripts{recent: NewCache[seenKey, []byte](maxSeenScripts)}
}

// KeepScriptsIn makes scripts outlast the process. Call it before any tool.
func (k *Kit) KeepScriptsIn(file *journal.File) {
	k.seen.stored = new(journal.NewTable[blueprint.Contract](file, "scripts"))
}

// Remember keeps a script. It returns what is now known of it, which includes the types
// of an earlier blueprint if this has none.
func (k *Kit) Remember(ctx context.Context, contract blueprint.Contract) blueprint.Contract {
	hash := contract.Script().Hash()
	if contract.Title == "" {
		if known, found := k.Recall(ctx, hash); found {
			return known
		}
	}
	key := seenKey{tool.CallerOf(ctx).ID, hash}
	encoded, err := json.Marshal(contract, json.Deterministic(true))
	if earlier, _ := k.seen.recent.Get(key); err != nil || len(encoded) > maxSeenBytes || string(earlier) == string(encoded) {
		return contract
	}
	k.seen.recent.Add(key, encoded)
	if k.seen.stored != nil {
		replace := func(blueprint.Contract, bool) (blueprint.Contract, error) { return contract, nil }
		if _, err := k.seen.stored.Update(ctx, hash.String(), replace); err != nil {
			slog.WarnContext(ctx, "could not store a script", "error", err)
		}
	}
	return contract
}

// Recall finds a script that the caller has given before.
func (k *Kit) Recall(ctx context.Context, hash cardano.Hash28) (contract blueprint.Contract, found bool) {
	if encoded, kept := k.seen.recent.Get(seenKey{tool.CallerOf(ctx).ID, hash}); kept {
		err := json.Unmarshal(encoded, &contract)
		return contract, err == nil
	}
	if k.seen.stored != nil {
		contract, found, _ = k.seen.stored.Get(ctx, hash.String()) // the caller can give it again
	}
	return contract, found && contract.Script().Hash() == hash
}

// Contract finds a script that the caller has given before, or that the chain has.
// The error's code is fault.NotFound if neither is so.
func (k *Kit) Contract(ctx context.Context, hash cardano.Hash28) (blueprint.Contract, error) {
	if contract, found := k.Recall(ctx, hash); found {
		return contract, nil
	}
	script, err := k.Script(ctx, hash)
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.NotFound, "script %s is not on the chain, and this builder has not seen it. Give its blueprint, its scriptCbor or a scriptRef.", hash)
	}
	if err != nil {
		return blueprint.Contract{}, err
	}
	return k.Remember(ctx, blueprint.Bare(script)), nil
}

// walletScript gives the native script of a payer that is a shared wallet, and nil for a key's.
func (k *Kit) walletScript(ctx context.Context, payer Payer) (*cardano.Script, error) {
	hash, isScript := payer.ChangeAddress.PaymentScript()
	_, notAKey := payer.Key()
	if !isScript {
		return nil, notAKey
	}
	contract, err := k.Contract(ctx, hash)
	switch {
	case fault.CodeOf(err) == fault.NotFound:
		return nil, fault.Invalid("changeAddress", "is the address of a script that this builder has not seen. For a shared wallet, give its keys to vector_make_shared_wallet again, or its script to vector_build_transaction. Otherwise use the address from vector_signer_get_address.")
	case err != nil:
		return nil, err
	case contract.Language != cardano.Native:
		return nil, notAKey
	}
	return new(contract.Script()), nil
}
