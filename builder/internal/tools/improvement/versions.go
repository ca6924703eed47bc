package improvement

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// maxVersions is above the amendments and extensions that a proposal can have.
const maxVersions = 32

// versionTracer follows proposals from output to output. An amendment moves a proposal while
// its critiques keep the old reference, so only its token says that it is the same one.
type versionTracer struct {
	all     deployments
	history *history
	// live has where each token is now, and tokens what was at each reference that
	// can be known without the index.
	live   map[string]cardano.UTxO
	tokens map[cardano.OutRef]string
	// waiting has the steps that are not yet in a block.
	waiting map[cardano.Hash32]step
}

// newTracer takes a view that has the proposals' address.
func (h *history) newTracer(all deployments, snapshot *view.Snapshot) *versionTracer {
	t := &versionTracer{all: all, history: h, live: map[string]cardano.UTxO{}, tokens: map[cardano.OutRef]string{}, waiting: map[cardano.Hash32]step{}}
	for _, v := range all.versionsIn(snapshot.Confirmed) {
		t.tokens[v.ref] = v.token
	}
	for _, record := range snapshot.Waiting {
		t.learn(record)
	}
	for _, v := range all.versionsIn(snapshot.At(all.addresses(kindProposal)...)) {
		t.live[v.token], _ = snapshot.Get(v.ref)
	}
	return t
}

func (t *versionTracer) learn(record journal.Record) {
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return
	}
	var s step
	for _, input := range record.Inputs {
		if token, ok := t.tokens[input.Ref]; ok {
			s.took = append(s.took, version{token, input.Ref})
		}
	}
	for i, output := range decoded.Body.Outputs {
		s.left = append(s.left, t.all.versionsIn([]cardano.UTxO{{Ref: cardano.OutRef{TxHash: record.Hash, Index: uint32(i)}, Output: output}})...)
	}
	for _, v := range s.left {
		t.tokens[v.ref] = v.token
	}
	t.waiting[record.Hash] = s
}

// resolve asks the index about those references that tokenAt cannot answer yet.
func (t *versionTracer) resolve(ctx context.Context, refs ...cardano.OutRef) error {
	var hashes []cardano.Hash32
	for _, ref := range refs {
		if _, known := t.tokenAt(ref); !known {
			hashes = append(hashes, ref.TxHash)
		}
	}
	return t.history.read(ctx, t.all, hashes...)
}

func (t *versionTracer) step(hash cardano.Hash32) (step, bool) {
	if s, ok := t.waiting[hash]; ok {
		return s, true
	}
	return t.history.steps.Get(hash)
}

// tokenAt names the proposal that was at ref, or was locked there; "" if none was.
func (t *versionTracer) tokenAt(ref cardano.OutRef) (token string, known bool) {
	if token, ok := t.tokens[ref]; ok {
		return token, true
	}
	minted := records.ProposalToken(ref)
	if _, ok := t.live[minted]; ok {
		return minted, true
	}
	s, known := t.step(ref.TxHash)
	for _, v := range s.left {
		if v.ref == ref {
			return v.token, true
		}
	}
	return "", known
}

// follow gives the output that now holds the proposal that was at ref, or a zero one.
func (t *versionTracer) follow(ctx context.Context, ref cardano.OutRef) (cardano.UTxO, error) {
	err := t.resolve(ctx, ref)
	token, _ := t.tokenAt(ref)
	return t.live[token], err
}

// proposalHistory is one proposal through all its versions.
type proposalHistory struct {
	token string
	// hashes are of the transactions that made its versions.
	hashes []cardano.Hash32
	// isWhole is false if the index has yet to see a step.
	isWhole bool
}

// includes reports whether a stake is the proposal, or answers it.
func (p proposalHistory) includes(s stake) bool {
	if s.kind == kindProposal {
		return slices.Contains(p.hashes, s.utxo.Ref.TxHash)
	}
	return slices.Contains(p.hashes, s.target.TxHash) || !s.in.isFirst() && records.ProposalToken(s.target) == p.token
}

// historyOf follows the proposal that hash made a version of. A closed proposal can be
// followed only backwards from hash.
func (t *versionTracer) historyOf(ctx context.Context, hash cardano.Hash32) (found proposalHistory, err error) {
	ref := cardano.OutRef{TxHash: hash}
	for known := range t.tokens {
		if known.TxHash == hash {
			ref = known
		}
	}
	if err := t.resolve(ctx, ref); err != nil {
		return found, err
	}
	token, _ := t.tokenAt(ref)
	if s, _ := t.step(hash); token == "" && len(s.left) > 0 {
		token = s.left[0].token
	}
	found = proposalHistory{token: token, hashes: []cardano.Hash32{hash}, isWhole: token == ""}
	now, isLive := t.all.stakeOf(t.live[token])
	if isLive {
		hash = now.utxo.Ref.TxHash
	}
	for token != "" && len(found.hashes) <= maxVersions {
		found.hashes = append(found.hashes, hash)
		if isLive && !now.in.isFirst() { // its answers name its seed, not its versions
			found.isWhole = true
			break
		}
		if _, known := t.step(hash); !known {
			err = t.history.read(ctx, t.all, hash)
		}
		s, known := t.step(hash)
		i := slices.IndexFunc(s.took, func(v version) bool { return v.token == token })
		if i < 0 {
			if isLive && now.proposal.Amendments == 0 {
				err = nil // only an extension could have moved it, so the index is not worth failing for
			}
			found.isWhole = known
			return found, err
		}
		hash = s.took[i].ref.TxHash
	}
	return found, nil
}
