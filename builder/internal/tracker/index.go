package tracker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

const (
	// Koios limits all its clients together. A round pauses a second for each request
	// that it may have taken, so that many awaits ask about as often as one.
	hashesPerRequest   = 12
	indexPause         = time.Second
	longestIndexPause  = 5 * time.Second
	inquiriesPerRound  = 3
	searchAgain        = 5 * time.Second
	searchedForARival  = 24
	maxSearchedHolders = 6
)

type indexNotes struct {
	scripts                map[cardano.Hash32]Scripts
	inquiredAt, searchedAt time.Time
	// knownTx is any transaction whose height is known. Its confirmations tell how far
	// the index had come in the very answer that lacks ours.
	knownTx chain.TxSummary
	// spender is a transaction from elsewhere that took an input of ours.
	spender Rival
	// pastExpiry and spender.Depth are what the latest inquiry proved.
	pastExpiry uint64
}

// askIndex asks how deep every awaited transaction and its rivals are, and then looks
// into a few of those that the node cannot account for.
func (t *Tracker) askIndex(ctx context.Context, watches []*watch) time.Duration {
	asked, err := t.readIndex(ctx, watches)
	slices.SortStableFunc(watches, func(a, b *watch) int { return a.indexNotes.inquiredAt.Compare(b.indexNotes.inquiredAt) })
	inquiries := 0
	for _, w := range watches {
		if err == nil && inquiries < inquiriesPerRound && w.needsInquiry(ctx) {
			inquiries++
			w.indexNotes.inquiredAt = time.Now()
			t.inquire(ctx, w)
		}
		w.update(func() {
			w.heardIndex, w.evidence.PastExpiry, w.indexRival = true, w.indexNotes.pastExpiry, deeper(w.indexRival, w.indexNotes.spender)
			if err != nil && w.evidence.IndexErr != nil {
				w.evidence.IndexErr = err
			}
		})
	}
	return min(indexPause*time.Duration(1+asked/hashesPerRequest+inquiries/2), longestIndexPause)
}

// readIndex returns how many transactions it asked about.
func (t *Tracker) readIndex(ctx context.Context, watches []*watch) (int, error) {
	rivals := make([][]target, len(watches))
	targets := map[cardano.Hash32]target{}
	scripts := map[cardano.Hash32]Scripts{}
	var strangers []cardano.Hash32
	for i, w := range watches {
		rivals[i], _ = w.leads()
		for _, target := range append(slices.Clip(rivals[i]), w.subject) {
			targets[target.hash] = target
		}
		maps.Copy(scripts, w.indexNotes.scripts)
		if w.record.Hash.IsZero() && w.indexNotes.scripts == nil {
			strangers = append(strangers, w.subject.hash)
		}
	}
	// A stranger's transaction is often in a block already, so its first round asks both questions at once.
	var beside sync.WaitGroup
	beside.Go(func() { _ = t.readScripts(ctx, strangers, scripts) }) // asked again below, if it matters
	confirmations, err := t.index.Confirmations(ctx, slices.Collect(maps.Keys(targets))...)
	if beside.Wait(); err != nil {
		return len(targets), err
	}
	var untold []cardano.Hash32
	for hash := range confirmations {
		if !targets[hash].mayFail {
			scripts[hash] = ScriptsPassed
		} else if scripts[hash] == ScriptsUnknown {
			untold = append(untold, hash)
		}
	}
	// If this fails, the scripts' outcome stays unknown, and nothing is confirmed by it.
	err = t.readScripts(ctx, untold, scripts)
	place := func(target target) Placement {
		if count, inBlock := confirmations[target.hash]; inBlock {
			return Placement{count + 1, scripts[target.hash]}
		}
		return Placement{}
	}
	for i, w := range watches {
		w.indexNotes.scripts = map[cardano.Hash32]Scripts{w.subject.hash: scripts[w.subject.hash]}
		w.update(func() {
			w.evidence.Index, w.evidence.IndexErr, w.indexRival = place(w.subject), nil, w.deepestRival(rivals[i], place)
		})
	}
	return len(targets), err
}

func (t *Tracker) readScripts(ctx context.Context, hashes []cardano.Hash32, into map[cardano.Hash32]Scripts) error {
	infos, err := t.index.TxInfo(ctx, chain.Coins, hashes...)
	for _, info := range infos {
		into[info.Hash] = scriptsOf(info)
	}
	return err
}

// needsInquiry waits for the node's first answer, so that one look hears both sources.
func (w *watch) needsInquiry(ctx context.Context) bool {
	if len(w.record.Inputs) == 0 {
		return false
	}
	select {
	case <-w.nodeAsked:
	case <-ctx.Done():
		return false
	}
	evidence, _, _ := w.read()
	_, suspected := w.leads()
	if evidence.Index.Depth > 0 {
		w.indexNotes.pastExpiry, w.indexNotes.spender = 0, Rival{}
		return false
	}
	return suspected.lostInput || suspected.overdue
}

// inquire seeks proof that a transaction will never confirm. The proof is one answer that
// lacks the transaction and has either the spender of its input or blocks past its
// expiry. Koios may be several servers, so no two answers are ever put together for it.
// A request that fails proves nothing, and the next round tries again.
func (t *Tracker) inquire(ctx context.Context, w *watch) {
	notes, hash := &w.indexNotes, w.subject.hash
	_, suspected := w.leads()
	if notes.spender.Depth == 0 && time.Since(notes.searchedAt) >= searchAgain {
		t.search(ctx, w, suspected.lostInput)
	}
	expiredAt, expired := t.expiries.Get(hash)
	if !expired && suspected.overdue {
		if tip, err := t.index.IndexTip(ctx); err == nil && w.record.IsExpired(tip.Slot) {
			expiredAt, expired = tip.Height, true
			t.expiries.Add(hash, expiredAt)
		}
	}
	if !expired && notes.spender.Hash.IsZero() {
		return
	}
	asked := slices.DeleteFunc([]cardano.Hash32{hash, notes.knownTx.Hash, notes.spender.Hash}, cardano.Hash32.IsZero)
	confirmations, err := t.index.Confirmations(ctx, asked...)
	if err != nil {
		return
	}
	notes.pastExpiry, notes.spender.Depth = 0, 0
	if _, inBlock := confirmations[hash]; inBlock {
		return
	}
	if count, inBlock := confirmations[notes.spender.Hash]; inBlock {
		notes.spender.Depth = count + 1
	}
	if count, inBlock := confirmations[notes.knownTx.Hash]; inBlock && expired && notes.knownTx.Height+count >= expiredAt {
		notes.pastExpiry = notes.knownTx.Height + count - expiredAt + 1
	}
}

// search reads the latest history of the addresses that the transaction spends from.
func (t *Tracker) search(ctx context.Context, w *watch, forSpender bool) {
	notes := &w.indexNotes
	listed, err := t.index.AddressTxs(ctx, chain.HistoryQuery{Addresses: w.holders(), Limit: searchedForARival})
	if err != nil || len(listed.Txs) == 0 {
		return
	}
	// The oldest is the least likely to have moved to another block since.
	notes.knownTx = listed.Txs[len(listed.Txs)-1]
	var hashes []cardano.Hash32
	for _, summary := range listed.Txs {
		if forSpender && !w.ancestry.Load().members[summary.Hash] {
			hashes = append(hashes, summary.Hash)
		}
	}
	infos, err := t.index.TxInfo(ctx, chain.Coins, hashes...)
	if err != nil {
		return
	}
	notes.searchedAt = time.Now()
	for _, info := range infos {
		if slices.ContainsFunc(info.Inputs, func(input cardano.UTxO) bool { return w.needs(input.Ref) }) && !notes.spender.SameJob {
			other, _, _ := t.journal.Get(ctx, info.Hash) // an unknown one can still be the job's first attempt
			notes.spender = Rival{Hash: info.Hash, SameJob: !info.ScriptsFailed && cmp.Or(other.FirstAttempt, info.Hash) == w.subject.job}
		}
	}
}

// holders falls back on the change's address, for a transaction whose inputs were already
// spent when it was first seen.
func (w *watch) holders() (addresses []cardano.Address) {
	for _, key := range slices.Concat(w.ancestry.Load().holders, w.record.ReadHolders) {
		if address, known := key.Address(); known && !slices.Contains(addresses, address) && len(addresses) < maxSearchedHolders {
			addresses = append(addresses, address)
		}
	}
	if decoded, err := tx.Decode(w.record.CBOR); err == nil && addresses == nil && len(decoded.Body.Outputs) > 0 {
		return []cardano.Address{decoded.Body.Outputs[len(decoded.Body.Outputs)-1].Address}
	}
	return addresses
}

func scriptsOf(info chain.TxInfo) Scripts {
	if info.ScriptsFailed {
		return ScriptsFailed
	}
	return ScriptsPassed
}

// DecideIndexed is Decide for a transaction that the caller has read from the index.
func DecideIndexed(info chain.TxInfo, tip chain.IndexTip, required uint64) Verdict {
	depth := max(tip.Height, info.Height) - info.Height + 1
	verdict, _ := Decide(Evidence{Index: Placement{depth, scriptsOf(info)}}, required) // fails only without an answer
	return verdict
}
