package journal

import (
	"encoding/json/jsontext"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Step is one transaction of a job that is to reach the chain exactly once. It is
// kept for good, so that its key never pays again.
type Step struct {
	// Revision counts the changes, so that a process can tell that another made one.
	Revision int `json:"revision"`
	// Details is a digest of what the job was asked to do.
	Details cardano.Hash32 `json:"details"`
	Began   time.Time      `json:"began"`
	// Covers is how many of the job's payments the step makes.
	Covers int `json:"covers,omitzero"`
	// Tool and Arguments build each attempt. Arguments are dropped on confirmation.
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	// Attempts are oldest first, and all but the last are signed. Once the step is
	// Confirmed, only the attempt that is in a block remains.
	Attempts  []Attempt `json:"attempts"`
	Confirmed bool      `json:"confirmed,omitzero"`
	// Withdrawn counts the first attempts that a hosted builder had called dead when the step
	// was last withdrawn. They are kept only so that later ones share an input with them.
	Withdrawn int `json:"withdrawn,omitzero"`
	// Hold is the hash under which the signer last held the step for its owner.
	Hold cardano.Hash32 `json:"hold,omitzero"`
}

// Attempt is one build of a Step.
type Attempt struct {
	Hash cardano.Hash32  `json:"hash"`
	Fee  amount.Lovelace `json:"fee"`
	// Result is what the build tool answered, without the transaction's bytes.
	Result jsontext.Value `json:"result,omitzero"`
	// CBOR lacks the Witnesses. They are stored before they are sent anywhere, so an
	// attempt that has none was never submitted by its job.
	CBOR      []byte       `json:"cbor,omitzero"`
	Witnesses []tx.Witness `json:"witnesses,omitzero"`
	// Keys names the signer's key of each witness.
	Keys []string `json:"keys,omitzero"`
	// Dead marks an attempt that was proved unable to confirm.
	Dead bool `json:"dead,omitzero"`
}
