package validators

import (
	"fmt"
	"os"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators/standin"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Genesis is what a devnet starts with.
type Genesis struct {
	// Network has the start time by which a builder knows these validators.
	Network network.Network
	// UTxOs are the module's reference scripts, parameters, cross-references,
	// oracle and treasury. Their references must be kept.
	UTxOs []cardano.UTxO
	// Scripts are for Koios to serve by hash. As on the public networks, that is
	// the only place where the registry's is published.
	Scripts []cardano.Script
}

// NewGenesis deploys a public network's validators if the folder holds them, and
// the stand-ins if it holds none. A part of a deployment is an error.
func NewGenesis(folder Folder) (Genesis, error) {
	if _, err := os.ReadDir(string(folder)); folder != "" && err != nil {
		return Genesis{}, fmt.Errorf("VECTOR_SCRIPTS_DIR: %w", err)
	}
	var incomplete error
	most := 0
	for _, devnet := range []network.Network{network.DevnetOfTestnet, network.DevnetOfMainnet} {
		scripts, missing, err := folder.readAll(devnet.Deployment.Scripts())
		switch {
		case err != nil:
			return Genesis{}, fmt.Errorf("VECTOR_SCRIPTS_DIR: %w", err)
		case len(missing) == 0:
			return deploy(devnet, scripts), nil
		case len(scripts) > most:
			most, incomplete = len(scripts), fmt.Errorf("VECTOR_SCRIPTS_DIR holds only part of a deployment: %s is missing", folder.path(missing[0]))
		}
	}
	if incomplete != nil {
		return Genesis{}, incomplete
	}
	scripts, err := standin.Scripts()
	return deploy(network.Devnet, scripts), err
}

func (f Folder) readAll(hashes []cardano.Hash28) (scripts []cardano.Script, missing []cardano.Hash28, err error) {
	for _, hash := range hashes {
		script, found, err := f.read(hash)
		switch {
		case err != nil:
			return nil, nil, err
		case found:
			scripts = append(scripts, script)
		default:
			missing = append(missing, hash)
		}
	}
	return scripts, missing, nil
}

const (
	ap3x = amount.PerAP3X
	day  = int64(24 * time.Hour / time.Millisecond)

	treasuryBatches = 3
)

// devnetParams are the values that the public networks were deployed with.
var devnetParams = records.Params{
	MinProposalStake: 25 * ap3x, MinCritiqueStake: 5 * ap3x, MinEndorsement: 10 * ap3x,
	MinReviewWindow: 3 * day, MaxReviewWindow: 28 * day,
	MaxAmendments: 5, MaxActiveProposals: 3, Cooldown: day,
	ProposerShare: 7000, CriticShare: 2000, ProtocolFee: 1000,
	MinReward: 50 * ap3x, MaxReward: 500 * ap3x, MaxIncorporated: 10, MaxTreasuryRequest: 10_000 * ap3x,
	EmergencyMultiplier: 5000, EmergencyWindow: day / 2, ExecutionDelay: 7 * day,
	MinPredictionPool: 100 * ap3x, PoolLow: 500 * ap3x, PoolCritical: 100 * ap3x,
}

func deploy(devnet network.Network, scripts []cardano.Script) Genesis {
	d := devnet.Deployment
	genesis := Genesis{Network: devnet, Scripts: scripts}
	// The first output is the parameters', and the others follow it in one transaction.
	add := func(holder cardano.Hash28, value cardano.Value, datum []byte, script *cardano.Script) {
		genesis.UTxOs = append(genesis.UTxOs, cardano.UTxO{
			Ref:    cardano.OutRef{TxHash: d.ParamsRef.TxHash, Index: d.ParamsRef.Index + uint32(len(genesis.UTxOs))},
			Output: cardano.Output{Address: cardano.ScriptAddress(holder), Value: value, Datum: datum, Script: script},
		})
	}
	marker := cardano.Token{Asset: cardano.Asset{Policy: d.CrossRefsPolicy, Name: "governance_refs"}, Quantity: 1}
	add(d.ParamsHolder, cardano.NewValue(3*ap3x), records.Encode(devnetParams), nil)
	add(d.OracleHolder, cardano.NewValue(3*ap3x, marker), records.Encode(records.CrossRefsOf(d)), nil)
	// Nobody has the oracle's key, so nothing is adopted or rejected on a devnet.
	add(d.OracleHolder, cardano.NewValue(3*ap3x), records.Encode(records.Oracle{Treasury: d.TreasuryHolder, Active: true}), nil)
	for id := range int64(treasuryBatches) {
		add(d.TreasuryHolder, cardano.NewValue(30*ap3x), records.Encode(records.TreasuryBatch{ID: id + 1, Active: true}), nil)
	}
	for _, script := range scripts {
		if hash := script.Hash(); hash != d.Registry {
			add(hash, cardano.NewValue(50*ap3x), nil, &script)
		}
	}
	return genesis
}
