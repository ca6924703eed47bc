package testbed

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// evidenceFolder, if set, receives each transaction that a build tool made and a devnet
// accepted, so that `make interop` can put it before another ledger.
const evidenceFolder = "VECTOR_TEST_EVIDENCE"

type evidence struct {
	Tool string      `json:"tool"`
	CBOR cardano.Hex `json:"tx"`
	// UTxOs is the CBOR of a map of what it spends, pledges and references.
	UTxOs       cardano.Hex `json:"utxos"`
	Slot        uint64      `json:"slot"`
	SystemStart int64       `json:"systemStart"`
	// Units is what each script used, by its purpose and index.
	Units map[string]ledger.Units `json:"units"`
}

// evidenceJournal learns which tool made each transaction, as the builds are stored.
type evidenceJournal struct {
	journal.Store
	t     testing.TB
	tools sync.Map // cardano.Hash32 to string
}

func (j *evidenceJournal) Add(ctx context.Context, build journal.NewBuild) error {
	if name := tool.NameOf(ctx); strings.HasPrefix(name, "vector_build_") {
		j.tools.Store(build.Record.Hash, name)
	}
	return j.Store.Add(ctx, build)
}

func (j *evidenceJournal) accepted(env ledger.Env, signed *tx.Tx, named []cardano.UTxO) {
	folder := os.Getenv(evidenceFolder)
	name, built := j.tools.Load(signed.Body.Hash)
	if folder == "" || !built {
		return
	}
	named = slices.Clone(named)
	cardano.SortUTxOs(named)
	named = slices.CompactFunc(named, func(a, b cardano.UTxO) bool { return a.Ref == b.Ref })
	record := evidence{
		Tool: name.(string), CBOR: signed.Raw, UTxOs: wire.Map(nil, len(named)),
		Slot: env.Slot, SystemStart: env.Timeline.Start().UnixMilli(), Units: map[string]ledger.Units{},
	}
	for _, utxo := range named {
		record.UTxOs = utxo.AppendCBOR(utxo.Ref.AppendCBOR(record.UTxOs))
	}
	used, err := env.Evaluate(context.Background(), signed.Raw, named)
	assert.NoError(j.t, err)
	for pointer, units := range used {
		record.Units[fmt.Sprintf("%s %d", pointer.Purpose, pointer.Index)] = units
	}
	text, _ := json.Marshal(record) // none of its fields can fail to encode
	assert.NoError(j.t, os.WriteFile(filepath.Join(folder, signed.Body.Hash.String()+".json"), text, 0o600))
}
