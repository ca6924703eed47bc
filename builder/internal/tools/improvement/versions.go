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
	contracts
	history *history
	// live has where each token is now, and tokens what was at each reference that
	// can be known without the index.
	live   map[string]cardano.UTxO
	tokens map[cardano.OutRef]string
	// waiting has the steps that are not yet in a block.
	waiting map[cardano.Hash32]step
}

// newTracer takes a view that has the proposals' address.
func (h *history) newTracer(c contracts, snapshot *view.Snapshot) *versionTracer {
	l := &versionTracer{contracts: c, history: h, live: map[string]cardano.UTxO{}, tokens: map[cardano.OutRef]string{}, waiting: map[cardano.Hash32]step{}}
	for _, v := range c.versionsIn(snapshot.Confirmed) {
		l.tokens[v.ref] = v.token
	}
	for _, record := range snapshot.Waiting {
		l.learn(record)
	}
	for _, v := range c.versionsIn(snapshot.At(c.proposals)) {
		l.live[v.token], _ = snapshot.Get(v.ref)
	}
	return l
}

func (l *versionTracer) learn(record journal.Record) {
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return
	}
	var s step
	for _, input := range record.Inputs {
		if token, ok := l.tokens[input.Ref]; ok {
			s.took = append(s.took, version{token, input.Ref})
		}
	}
	for i, output := range decoded.Body.Outputs {
		s.left = append(s.left, l.versionsIn([]cardano.UTxO{{Ref: cardano.OutRef{TxHash: record.Hash, Index: uint32(i)}, Output: output}})...)
	}
	for _, v := range s.left {
		l.tokens[v.ref] = v.token
	}
	l.waiting[record.Hash] = s
}

// resolve asks the index about those references that tokenAt cannot answer yet.
func (l *versionTracer) resolve(ctx context.Context, refs ...cardano.OutRef) error {
	var hashes []cardano.Hash32
	for _, ref := range refs {
		if _, known := l.tokenAt(ref); !known {
			hashes = append(hashes, ref.TxHash)
		}
	}
	return l.history.read(ctx, l.contracts, hashes...)
}

func (l *versionTracer) step(hash cardano.Hash32) (step, bool) {
	if s, ok := l.waiting[hash]; ok {
		return s, true
	}
	return l.history.steps.Get(hash)
}

// tokenAt names the proposal that was at ref, or was locked there; "" if none was.
func (l *versionTracer) tokenAt(ref cardano.OutRef) (token string, known bool) {
	if token, ok := l.tokens[ref]; ok {
		return token, true
	}
	minted := records.ProposalToken(ref)
	if _, ok := l.live[minted]; ok {
		return minted, true
	}
	s, known := l.step(ref.TxHash)
	for _, v := range s.left {
		if v.ref == ref {
			return v.token, true
		}
	}
	return "", known
}

// follow gives the output that now holds the proposal that was at ref, or a zero one.
func (l *versionTracer) follow(ctx context.Context, ref cardano.OutRef) (cardano.UTxO, error) {
	err := l.resolve(ctx, ref)
	token, _ := l.tokenAt(ref)
	return l.live[token], err
}

// versions gives the hashes of the transactions that made each version of the proposal
// that hash made one of. A closed proposal can be followed only backwards from hash.
// The result is whole unless the index has yet to see a step.
func (l *versionTracer) versions(ctx context.Context, hash cardano.Hash32) (hashes []cardano.Hash32, whole bool, err error) {
	ref := cardano.OutRef{TxHash: hash}
	for known := range l.tokens {
		if known.TxHash == hash {
			ref = known
		}
	}
	if err := l.resolve(ctx, ref); err != nil {
		return nil, false, err
	}
	token, _ := l.tokenAt(ref)
	if s, _ := l.step(hash); token == "" && len(s.left) > 0 {
		token = s.left[0].token
	}
	hashes = []cardano.Hash32{hash}
	now, isLive := l.stakeOf(l.live[token])
	if isLive {
		hash = now.utxo.Ref.TxHash
	}
	for token != "" && len(hashes) <= maxVersions {
		hashes = append(hashes, hash)
		if _, known := l.step(hash); !known {
			err = l.history.read(ctx, l.contracts, hash)
		}
		s, known := l.step(hash)
		i := slices.IndexFunc(s.took, func(v version) bool { return v.token == token })
		if i < 0 {
			if isLive && now.proposal.Amendments == 0 {
				err = nil // only an extension could have moved it, so the index is not worth failing for
			}
			return hashes, known, err
		}
		hash = s.took[i].ref.TxHash
	}
	return hashes, token == "", nil
}
