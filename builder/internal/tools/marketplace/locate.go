package marketplace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	// indexTimeout leaves time to answer from the node alone when Koios stalls.
	indexTimeout = 10 * time.Second
	// maxHistory is how many transactions at the escrow address are searched after a post.
	maxHistory = 1000
	// historyBatch is what one round of parallel requests to Koios can ask about.
	historyBatch = 60
)

// escrow is an output at an escrow address whose datum decodes. That is all it proves.
type escrow struct {
	records.Escrow
	place
}

func (d deployment) escrowOf(utxo cardano.UTxO) (e escrow, err error) {
	e.place, err = decodeAt(utxo, "escrow", d.Escrow, &e.Escrow, d.LegacyEscrow, (*records.LegacyEscrow)(&e.Escrow))
	return e, err
}

// terms is a hash of all that Claim and Submit leave alone, the value included.
func (e escrow) terms() cardano.Hash32 {
	unchanged := cardano.Output{Address: e.utxo.Address, Value: e.utxo.Value, Datum: records.Encode(e.Submitted(0, cardano.Hash32{}))}
	return cardano.Sum32(unchanged.AppendCBOR(nil))
}

// seenEscrow is an escrow that this process built, or saw unspent.
type seenEscrow struct {
	escrow
	// funder is set if this process built the post.
	funder cardano.Hash28
	// inBlock is false while it has only been built.
	inBlock bool
}

// sawInBlock keeps the funder, without which a buyer cannot fetch its result while Koios lags.
func (m *Market) sawInBlock(e escrow) {
	seen, _ := m.seenEscrows.Get(e.utxo.Ref)
	m.seenEscrows.Add(e.utxo.Ref, seenEscrow{escrow: e, funder: seen.funder, inBlock: true})
}

// locator is embedded in the arguments of a tool that follows an escrow.
type locator struct {
	Escrow cardano.OutRef `json:"escrow_ref" doc:"As posted, or the output that holds it now"`
	Terms  cardano.Hash32 `json:"terms_hash,omitzero" doc:"From an earlier result; finds the escrow while Koios lags or is down"`
}

// evidence says why an output is taken for the escrow that was asked about.
type evidence string

const (
	// proven means that it descends from a post by Claim and Submit.
	proven evidence = "proven"
	// matched means that Koios cannot say yet, and no other output has the same terms
	// and value. A copy would cost its forger the whole lock.
	matched evidence = "matched"
	// ambiguous means that several have. Accepting any of them returns the buyer's bond.
	ambiguous evidence = "ambiguous"
)

// standing is where an escrow has got to.
type standing struct {
	// escrow is its last known output. If only its terms are known, it is zero.
	escrow
	unspent  bool
	evidence evidence
	// origin is the output that the buyer posted, or zero if that is not known.
	origin cardano.OutRef
	// settledBy and settlement are set once Koios shows how it ended.
	settledBy  cardano.Hash32
	settlement records.EscrowAction
}

// locate follows an escrow through the blocks. It answers from the node alone where
// Koios is behind, since a buyer has only ten minutes to accept. Among outputs that it
// cannot tell apart, it prefers hint.
func (m *Market) locate(ctx context.Context, in locator, hint cardano.OutRef) (deployment, standing, error) {
	d, err := m.deployment(ctx)
	if err != nil {
		return d, standing{}, err
	}
	refs := []cardano.OutRef{in.Escrow}
	last, wasTraced := m.traced.Get(in.Escrow)
	if wasTraced {
		refs = append(refs, last.utxo.Ref)
	}
	utxos, err := m.kit.ConfirmedByRef(ctx, refs...)
	switch {
	case err != nil:
		return d, standing{}, err
	case len(utxos) == 0:
		s, err := m.locateSpent(ctx, d, in, hint)
		if err == nil && s.unspent && s.evidence == proven && s.utxo.Ref != in.Escrow {
			m.traced.Add(in.Escrow, s)
		}
		return d, s, err
	case utxos[0].Ref != in.Escrow:
		return d, last, nil // so polling a job that has not moved asks nothing of Koios
	}
	e, err := d.escrowOf(utxos[0])
	if err != nil {
		return d, standing{}, err
	}
	m.sawInBlock(e)
	s := standing{escrow: e, unspent: true, evidence: proven}
	indexCtx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	return d, s, m.traceBack(indexCtx, d, &s, e)
}

func (m *Market) locateSpent(ctx context.Context, d deployment, in locator, hint cardano.OutRef) (standing, error) {
	indexCtx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	seen, isKnown := m.seenEscrows.Get(in.Escrow)
	utxo, maker, indexErr := m.pastOutput(indexCtx, "escrow", in.Escrow)
	if indexErr == nil {
		seen.escrow, indexErr = d.escrowOf(utxo)
		seen.inBlock, isKnown = true, true
	}
	if fault.CodeOf(indexErr) == fault.NotFound || !isKnown && in.Terms.IsZero() {
		return standing{}, indexErr
	}
	s, terms, address := standing{escrow: seen.escrow, evidence: proven, origin: in.Escrow}, in.Terms, d.Escrow.Address()
	if isKnown {
		terms, address = seen.terms(), seen.utxo.Address
		if err := m.traceBack(indexCtx, d, &s, seen.escrow); err != nil {
			return s, err
		}
	}
	// The deadline tells most jobs apart, and spares hashing their terms.
	candidates, err := m.escrows(ctx, d, func(e escrow) bool { return (!isKnown || e.DeliverBy == seen.DeliverBy) && e.terms() == terms }, address)
	if err != nil {
		return s, err
	}
	if maker != nil {
		if candidates, indexErr = m.traceForward(indexCtx, d, &s, maker.height, candidates); s.unspent || !s.settledBy.IsZero() {
			return s, nil
		}
	}
	// What Koios shows may have been rolled back, so any step beyond the one asked about counts.
	candidates = slices.DeleteFunc(candidates, func(e escrow) bool { return e.State <= seen.State && e.utxo.Ref != in.Escrow })
	switch {
	case len(candidates) > 0:
		return s.guess(candidates, hint), nil
	case indexErr != nil && fault.CodeOf(indexErr) != CodeIndexBehind:
		return s, indexErr
	case !seen.inBlock:
		return s, fault.New(CodeIndexBehind, "no block that the node or Koios shows has escrow %s. If it was just submitted, wait with vector_await_transaction. If it was settled, Koios will show that within minutes.", in.Escrow)
	}
	return s, nil
}

// guess takes the candidate that has come furthest, and of those the one that can be
// accepted for longest.
func (s standing) guess(candidates []escrow, hint cardano.OutRef) standing {
	s.unspent, s.evidence = true, matched
	if len(candidates) > 1 {
		s.evidence = ambiguous
	}
	s.escrow = slices.MaxFunc(candidates, func(a, b escrow) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.AcceptBy(), b.AcceptBy()))
	})
	if i := slices.IndexFunc(candidates, func(e escrow) bool { return e.utxo.Ref == hint }); i >= 0 {
		s.escrow = candidates[i]
	}
	return s
}

// escrows lists the unspent ones at the addresses that pass a test.
func (m *Market) escrows(ctx context.Context, d deployment, keep func(escrow) bool, addresses ...cardano.Address) ([]escrow, error) {
	utxos, err := m.kit.ConfirmedAt(ctx, addresses...)
	return decodeAll(utxos, d.escrowOf, keep), err
}
