package marketplace_test

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed/markettest"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

func TestLocksAgreeWithTheVectors(t *testing.T) {
	var vectors struct {
		Datums struct {
			Cases []struct {
				Name         string
				CBOR         cardano.Hex
				LockLovelace uint64
			}
		}
	}
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "data/marketplace-vectors.json"), &vectors, json.MatchCaseInsensitiveNames(true)))
	params, checked := markettest.Start(t).Env().Params, 0
	for _, c := range vectors.Datums.Cases {
		if escrow, err := records.Decode[records.Escrow](c.CBOR); err == nil && c.LockLovelace > 0 {
			escrow.BuyerBond = 0
			assert.EqualValues(t, c.LockLovelace, marketplace.LockFor(params, escrow), c.Name)
			checked++
		}
	}
	assert.Equal(t, 4, checked)
}

func TestNothingIsLockedWithoutAWayOut(t *testing.T) {
	w := markettest.Start(t)
	order, poor := markettest.Order(w.Advertise(nil)), testbed.NewWallet("poor")
	fee := markettest.Call[markettest.Built](w, "post_escrow", by(w.Buyer).With(order)).Fee
	w.Give(poor.Address, 4_500_000+fee-65*45) // the lock and the fee of a post without change
	w.Refuses("post_escrow", by(poor).With(order), txbuild.CodeInsufficientFunds, "nothing was locked, because accepting")

	for _, deadline := range []time.Duration{markettest.Processing, 25 * time.Hour} {
		at := strconv.FormatInt(testbed.GoldenTime.Add(deadline).UnixMilli(), 10)
		w.Refuses("post_escrow", by(w.Buyer).With(order).With(args{"deliver_by_ms": at}), fault.InvalidArgument, "deliver_by_ms")
	}
	w.Refuses("post_escrow", by(w.Buyer).With(order).With(args{"payload": ""}), fault.InvalidArgument, "payload")
}

func TestASupplierClaimsOnlyWhatPays(t *testing.T) {
	w := markettest.Start(t)
	advert := w.Advertise(nil)
	honest := w.Post(advert).EscrowRef
	claim, good := w.ClaimArgs(honest), w.Escrow(honest)
	cheap := termsAt(t, w, advert)
	cheap.Price = 0
	for _, c := range []struct {
		code  fault.Code
		want  string
		coin  amount.Lovelace
		spoil func(*records.Escrow)
	}{
		{supplier.EscrowNotClaimable, "not Open", 0, func(e *records.Escrow) { e.State = records.EscrowClaimed }},
		{supplier.WrongSupplier, "key", 0, func(e *records.Escrow) { e.Supplier = e.Buyer }},
		{supplier.WrongAgent, "agent", 0, func(e *records.Escrow) { e.Agent[0]++ }},
		{supplier.WrongAdvert, "advert", 0, func(e *records.Escrow) { e.Advert, e.Payment = payAdvert(w, w.Buyer, cheap), 0 }},
		{supplier.CapabilityMismatch, "capability", 0, func(e *records.Escrow) { e.Capability = "other" }},
		{supplier.RequestSpecMismatch, "request_spec_hash", 0, func(e *records.Escrow) { e.SpecHash[0]++ }},
		{supplier.PromptMismatch, "prompt_hash", 0, func(e *records.Escrow) { e.PromptHash[0]++ }},
		{supplier.Underpaid, "the price is", 0, func(e *records.Escrow) { e.Payment-- }},
		{supplier.BondMismatch, "bonds", 0, func(e *records.Escrow) { e.SupplierBond-- }},
		{supplier.BondMismatch, "bonds", 0, func(e *records.Escrow) { e.BuyerBond-- }},
		{supplier.Underpaid, "come to", 4_499_999, func(*records.Escrow) {}},
		{supplier.Underpaid, "come to", 0, func(e *records.Escrow) { e.Payment = math.MaxUint64 }},
		{supplier.EscrowNotClaimable, "cap", 10_001 * ap3x, func(e *records.Escrow) { e.Payment = 9_998 * ap3x }},
		{supplier.EscrowNotClaimable, "cap", 10_006 * ap3x, func(*records.Escrow) {}},
		{supplier.EscrowNotClaimable, "refund datum", 0, func(e *records.Escrow) {
			e.Refund = &records.Refund{Address: w.Buyer.Address, Datum: records.Encode(records.Advert{Model: strings.Repeat("x", 300)})}
		}},
		{supplier.PastDeliverBy, "4m0s", 0, func(e *records.Escrow) { e.DeliverBy = e.PostedAt + 239_999 }},
	} {
		spoilt := good
		c.spoil(&spoilt)
		ref := w.Put(w.Contracts.Escrow, cmp.Or(c.coin, 10*ap3x), records.Encode(spoilt))
		w.Refuses("claim", claim.With(args{"escrow_ref": ref.String()}), c.code, c.want)
	}
	w.Refuses("claim", claim.With(args{"escrow_ref": w.Put(w.Contracts.Vault, 10*ap3x, records.Encode(good)).String()}), supplier.EscrowNotFound, "no escrow")
	w.Refuses("claim", claim.With(args{"escrow_ref": w.Put(w.Contracts.Escrow, 10*ap3x, []byte{0}).String()}), supplier.EscrowDecodeFailed, "malformed")
	w.Refuses("claim", claim.With(args{"work_ms": "400000"}), supplier.PastDeliverBy, "8m10s")
	w.Refuses("claim", claim.With(by(w.Buyer)), marketplace.CodeNotYours, "another key")

	good.BuyerBond++ // a larger buyer bond is normal
	w.Claim(w.Put(w.Contracts.Escrow, 10*ap3x, records.Encode(good)))
	free := w.Escrow(w.Post(w.Advertise(args{"price_lovelace": "0", "buyer_bond_lovelace": "0"})).EscrowRef)
	w.Refuses("claim", w.ClaimArgs(w.Put(w.Contracts.Escrow, 0, records.Encode(free))), supplier.Underpaid, "could not be submitted")
	w.Do("advert_retire", args{"advert_ref": advert.String()}, w.Supplier)
	w.Refuses("claim", claim, supplier.AdvertUnavailable, "retired")
}

func TestASupplierIsWarnedOfAnUnfitRecord(t *testing.T) {
	w := markettest.Start(t)
	record := w.Record("ending")
	record.Parties[0].NotAfter = new(records.At(testbed.GoldenTime.Add(31 * time.Minute)))
	w.Agent = w.PutIdentity(record)
	order := markettest.Order(w.Advertise(nil)).With(args{"deliver_by_ms": strconv.FormatInt(testbed.GoldenTime.Add(time.Hour).UnixMilli(), 10)})
	first, second := w.Do("post_escrow", order, w.Buyer).EscrowRef, w.Do("post_escrow", order, w.Buyer).EscrowRef
	r := w.Claim(first)
	w.Wait(28 * time.Minute)
	w.Refuses("claim", w.ClaimArgs(second), supplier.AgentNotEligible, "Accountable")
	w.Wait(2 * time.Minute)
	w.Refuses("submit", by(w.Supplier).With(w.Signed(r)), supplier.AgentNotEligible, "Accountable")
}

func TestAForgedSubmissionIsNotAccepted(t *testing.T) {
	w := markettest.Start(t)
	posted := w.Post(w.Advertise(nil))
	ref := posted.EscrowRef
	forged := w.Escrow(ref).Submitted(records.At(testbed.GoldenTime), cardano.Hash32{1})
	w.Claim(ref)
	copied := w.Put(w.Contracts.Escrow, posted.LockLovelace, records.Encode(forged))
	w.Refuses("accept", on(w.Buyer, ref), marketplace.CodeWrongState, "is Claimed")
	w.Refuses("accept", on(w.Buyer, copied), marketplace.CodeForged, "does not descend")

	// A settlement may write anything at the escrow address, so what it writes is no successor.
	w.Wait(8 * time.Minute)
	claimed := w.UTxO(status(w, ref).UTxORef)
	settlement := w.Run(w.Supplier, txbuild.Intent{
		Spends:     []txbuild.Spend{{UTxO: claimed, Redeemer: records.Encode(records.EscrowRedeemer{Action: records.ReclaimEscrow})}},
		Outputs:    []cardano.Output{w.UTxO(copied).Output, {Address: w.Buyer.Address, Value: claimed.Value}},
		References: []cardano.UTxO{w.UTxO(w.Contracts.Escrow.Reference)},
	})
	assert.Equal(t, "Reclaimed", status(w, ref).State)
	w.Refuses("accept", on(w.Buyer, cardano.OutRef{TxHash: settlement}), marketplace.CodeForged, "does not descend")

	// Without Koios, whatever could cost the wallet more than a fee is still refused.
	w.FreezeKoios(true)
	w.Refuses("accept", on(w.Buyer, w.Put(w.Contracts.Escrow, posted.LockLovelace-1, records.Encode(forged))), marketplace.CodeForged, "from your wallet")
	forged.Refund = &records.Refund{Address: w.Supplier.Address}
	w.Refuses("accept", on(w.Buyer, w.Put(w.Contracts.Escrow, posted.LockLovelace, records.Encode(forged))), marketplace.CodeForged, "neither this wallet nor a vault")
}

func TestAnEscrowIsFoundAmongCopies(t *testing.T) {
	w := markettest.Start(t)
	ref := w.Post(w.Advertise(nil)).EscrowRef
	r := w.Claim(ref)
	decoy := w.UTxO(status(w, ref).UTxORef).Output
	decoy.Datum = records.Encode(w.Escrow(status(w, ref).UTxORef).Submitted(math.MaxInt64, cardano.Hash32{1}))
	w.Create(slices.Repeat([]cardano.Output{decoy}, 100)...)
	submitted := w.Do("submit", w.Signed(r), w.Supplier)
	w.Restart()
	assert.Equal(t, escrowStatus{"Submitted", "proven", "accept", ref, submitted.UTxORef, cardano.Hash32{}}, status(w, ref))
	assert.Equal(t, 101, markettest.Call[struct{ Total int }](w, "list_escrows", args{"buyer": w.Buyer.Address.String()}).Total)
	assert.Zero(t, markettest.Call[struct{ Total int }](w, "list_escrows", args{"supplier": w.Buyer.KeyHash.String()}).Total)
}

func TestAJobIsSettledWithoutKoios(t *testing.T) {
	for name, fail := range map[string]func(*markettest.World){
		"behind": func(w *markettest.World) { w.FreezeKoios(true) },
		"down": func(w *markettest.World) {
			require.NoError(t, w.Disrupt(devnet.Disruption{Service: devnet.Koios, Fault: devnet.RateLimit}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := markettest.Start(t)
			advert := w.Advertise(nil)
			fail(w)
			posted := w.Post(advert)
			ref := posted.EscrowRef
			_, submitted := w.Serve(ref)
			assert.Equal(t, escrowStatus{"Submitted", "matched", "accept", ref, submitted.UTxORef, cardano.Hash32{}}, status(w, ref))

			w.Restart()
			_, err := w.Try("accept", on(w.Buyer, ref))
			assert.ErrorContains(t, err, "Koios")
			accept := on(w.Buyer, ref).With(args{"terms_hash": posted.TermsHash.String()})
			// A copy must hold the whole lock, so accepting it returns the bond just as well.
			w.Create(w.UTxO(submitted.UTxORef).Output)
			assert.Equal(t, "ambiguous", markettest.Call[escrowStatus](w, "get_escrow", args{"escrow_ref": ref.String(), "terms_hash": posted.TermsHash.String()}).Evidence)
			before := w.Balance(w.Buyer)
			accepted := w.Do("accept", accept, w.Buyer)
			assert.Equal(t, before+1_500_000-accepted.Fee, w.Balance(w.Buyer))
		})
	}
}

func TestAbsenceSettlesNothing(t *testing.T) {
	w := markettest.Start(t)
	advert := w.Advertise(nil)
	unsent := markettest.Call[markettest.Built](w, "post_escrow", by(w.Buyer).With(markettest.Order(advert)))
	w.Refuses("get_escrow", args{"escrow_ref": unsent.EscrowRef.String()}, marketplace.CodeIndexBehind, "no block")
	w.Refuses("get_escrow", args{"escrow_ref": advert.String()}, fault.NotFound, "not an escrow")

	ref := w.Post(advert).EscrowRef
	w.FreezeKoios(true)
	w.Wait(time.Hour)
	w.Do("reclaim", on(w.Buyer, ref), w.Buyer)
	assert.Equal(t, "Gone", status(w, ref).State)
	assert.Equal(t, "wait", status(w, ref).Next)
	w.Refuses("reclaim", on(w.Buyer, ref), marketplace.CodeIndexBehind, "again")
	w.FreezeKoios(false)
	assert.Equal(t, "Reclaimed", status(w, ref).State)
	require.NoError(t, w.RollBack(devnet.Rollback{Blocks: 1, Drop: true}))
	assert.Equal(t, "Open", status(w, ref).State)
}

func TestAStrangersAbsurdDeadlineFailsNoList(t *testing.T) {
	w := markettest.Start(t)
	forged := w.Escrow(w.Post(w.Advertise(nil)).EscrowRef)
	forged.DeliverBy = math.MaxInt64
	w.Put(w.Contracts.Escrow, 5_000_000, records.Encode(forged))
	list := markettest.Call[struct {
		Escrows []struct{ DeliverBy time.Time }
	}](w, "list_escrows", args{"buyer": w.Buyer.Address.String()})
	require.Len(t, list.Escrows, 2)
	assert.Equal(t, 9999, list.Escrows[1].DeliverBy.Year())
}

func TestARetryOfAConfirmedStepSaysSo(t *testing.T) {
	w := markettest.Start(t)
	scripts := validators.NewSource(w.Client, "")
	tools := w.Kit.ExplainRetries(marketplace.New(w.Kit, identity.NewDirectory(w.Kit, scripts), scripts).Tools())
	retry := func(name string, arguments args, earlier cardano.Hash32) fault.Code {
		encoded, err := json.Marshal(arguments.With(args{"replaces": earlier.String()}))
		require.NoError(t, err)
		_, err = tools[slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == "vector_build_marketplace_"+name })].Call(t.Context(), encoded)
		return fault.CodeOf(err)
	}
	advert := w.Advertise(nil)
	ref := w.Post(advert).EscrowRef
	w.Serve(ref)
	assert.Equal(t, tracker.CodeAlreadyConfirmed, retry("accept", on(w.Buyer, ref), w.Do("accept", on(w.Buyer, ref), w.Buyer).TxHash))

	retire := by(w.Supplier).With(args{"advert_ref": advert.String()})
	unsent := markettest.Call[markettest.Built](w, "advert_retire", retire)
	assert.Equal(t, fault.NotFound, retry("advert_retire", retire.With(args{"advert_ref": ref.String()}), unsent.TxHash), "any other failure stands")
	assert.Equal(t, tracker.CodeAlreadyConfirmed, retry("advert_retire", retire, w.Do("advert_retire", retire, w.Supplier).TxHash))
}

func TestASubmitThatKoiosKeepsAfterARollbackIsPassedOver(t *testing.T) {
	w := markettest.Start(t)
	ref := w.Post(w.Advertise(nil)).EscrowRef
	r, _ := w.Serve(ref)
	w.FreezeKoios(true)
	require.NoError(t, w.RollBack(devnet.Rollback{Blocks: 1, Drop: true}))
	w.Wait(3 * time.Minute)
	again := w.Do("submit", w.Signed(r), w.Supplier)
	assert.Equal(t, escrowStatus{"Submitted", "matched", "accept", ref, again.UTxORef, cardano.Hash32{}}, status(w, ref))
}

func BenchmarkEscrow(b *testing.B) {
	for _, others := range []int{0, 5000} {
		w := markettest.Start(b)
		advert := w.Advertise(nil)
		other := w.UTxO(w.Post(advert).EscrowRef).Output
		w.Create(slices.Repeat([]cardano.Output{other}, others)...)
		w.Wait(time.Second)
		ref := w.Post(advert).EscrowRef
		w.Serve(ref)
		b.Run(fmt.Sprintf("first get_escrow beside %d others", others), func(b *testing.B) {
			for b.Loop() {
				w.Wait(0)
				w.Restart()
				status(w, ref)
			}
		})
		for name, arguments := range map[string]args{
			"post_escrow": by(w.Buyer).With(markettest.Order(advert)), "get_escrow": {"escrow_ref": ref.String()}, "accept": on(w.Buyer, ref),
		} {
			b.Run(fmt.Sprintf("%s beside %d others", name, others), func(b *testing.B) {
				for b.Loop() {
					w.Wait(0) // a new block, so that no earlier answer of the node is shared
					markettest.Call[struct{}](w, name, arguments)
				}
			})
		}
	}
}
