package tracker

import (
	"errors"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Status is where a transaction stands.
type Status string

// The first four are proved, each at the depth that was asked for. The others say
// only that nothing is proved yet.
const (
	Confirmed Status = "confirmed"
	// Failed is in a block, but a script failed and only the collateral was taken.
	Failed Status = "failed"
	// Expired is in no block, and the chain has passed its last valid slot.
	Expired Status = "expired"
	// Conflicted has lost an input to another transaction, which is in a block.
	Conflicted Status = "conflicted"
	// Pending was submitted here, or is in a block that is not yet deep enough.
	Pending Status = "pending"
	// Unsubmitted was built here, and is not known to have reached a node.
	Unsubmitted Status = "unsubmitted"
	Unknown     Status = "unknown"
)

// IsFinal reports whether waiting is over.
func (s Status) IsFinal() bool { return s == Confirmed || s.IsDead() }

// IsDead reports whether the transaction is proved never to pay.
func (s Status) IsDead() bool { return s == Failed || s == Expired || s == Conflicted }

// Scripts says how the scripts of a transaction in a block ended.
type Scripts uint8

// A transaction without scripts has passed them.
const (
	ScriptsUnknown Scripts = iota
	ScriptsPassed
	ScriptsFailed
)

// Placement is what one source says of a transaction.
type Placement struct {
	// Depth is 1 in the newest block, and at least this much. Zero proves nothing: the
	// source may be behind.
	Depth   uint64
	Scripts Scripts
}

// Rival is a transaction in a block that has spent an input which ours needs.
type Rival struct {
	Hash  cardano.Hash32
	Depth uint64
	// SameJob marks one that replaces ours, or that ours replaces.
	SameJob bool
}

// Evidence is all that is known of a transaction.
type Evidence struct {
	// Built and Submitted come from the journal.
	Built, Submitted bool
	Node, Index      Placement
	// NodeErr and IndexErr are set for a source that has given no answer.
	NodeErr, IndexErr error
	Rival             Rival
	// PastExpiry counts the blocks from the last valid slot on, in one answer of the
	// index that also lacked the transaction.
	PastExpiry uint64
}

// Verdict is what the evidence proves.
type Verdict struct {
	Status Status
	// Depth is that of the transaction's block; zero if it was seen in none.
	Depth uint64
	// Rival is set for Conflicted.
	Rival Rival
	// Unheard is why a source is missing from a verdict that is not final.
	Unheard error
}

// Decide gives the verdict for a caller who trusts a block at the required depth.
// It fails only if no source has answered.
func Decide(e Evidence, required uint64) (Verdict, error) {
	if e.NodeErr != nil && e.IndexErr != nil {
		return Verdict{}, e.NodeErr
	}
	verdict := Verdict{Depth: max(e.Node.Depth, e.Index.Depth)}
	// A transaction's scripts end the same way in any block, so either source may say how.
	passed := e.Node.Scripts == ScriptsPassed || e.Index.Scripts == ScriptsPassed
	failed := e.Node.Scripts == ScriptsFailed || e.Index.Scripts == ScriptsFailed
	inBlock, excluded := verdict.Depth >= required, max(e.Rival.Depth, e.PastExpiry) >= required
	switch {
	case inBlock && excluded: // the sources are on different forks
	case inBlock && failed:
		return Verdict{Status: Failed, Depth: verdict.Depth}, nil
	case inBlock && passed:
		return Verdict{Status: Confirmed, Depth: verdict.Depth}, nil
	case e.Rival.Depth >= required:
		return Verdict{Status: Conflicted, Rival: e.Rival}, nil
	case excluded && e.Rival.Depth == 0: // a rival may have done the job, so it is waited for
		return Verdict{Status: Expired}, nil
	}
	verdict.Unheard = errors.Join(e.NodeErr, e.IndexErr)
	switch {
	case e.Submitted || verdict.Depth > 0 && (passed || failed):
		verdict.Status = Pending
	case e.Built:
		verdict.Status = Unsubmitted
	default:
		verdict.Status = Unknown
	}
	return verdict, nil
}
