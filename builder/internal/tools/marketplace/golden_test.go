package marketplace_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed/markettest"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type args = markettest.Args

const ap3x = amount.PerAP3X

var (
	by = markettest.By
	on = markettest.On
)

type escrowStatus struct {
	State, Evidence, Next string
	EscrowRef, UTxORef    cardano.OutRef
	SettledBy             cardano.Hash32
}

func status(w *markettest.World, ref cardano.OutRef) escrowStatus {
	return markettest.Call[escrowStatus](w, "get_escrow", args{"escrow_ref": ref.String()})
}

func TestAdverts(t *testing.T) {
	w := markettest.StartGolden(t)
	before := w.Balance(w.Supplier)
	detail := args{"did": w.Agent.String(), "detail_uri": "https://supplier.invalid/" + strings.Repeat("long/", 12), "detail_hash": receipt.Sum([]byte("{}")).String()}
	posted := w.Do("advert_post", w.Terms().With(detail), w.Supplier)
	w.Wait(time.Hour)
	updated := w.Do("advert_update", args{"advert_ref": posted.AdvertRef.String(), "price_lovelace": "0", "detail_uri": "", "status": "Retired"}, w.Supplier)
	retired := w.Do("advert_retire", args{"advert_ref": updated.AdvertRef.String()}, w.Supplier)
	assert.Equal(t, before-posted.Fee-updated.Fee-retired.Fee, w.Balance(w.Supplier))

	sponsored := w.Do("advert_post", w.Terms().With(args{"did": w.Agent.String(), "supplier_key_hash": w.Supplier.KeyHash.String()}), w.Buyer, w.Supplier)
	w.Do("advert_retire", args{"advert_ref": sponsored.AdvertRef.String()}, w.Buyer, w.Supplier)
}

func TestAcceptedJob(t *testing.T) {
	w := markettest.StartGolden(t)
	advert := w.Advertise(nil)
	buyer, seller := w.Balance(w.Buyer), w.Balance(w.Supplier)
	posted := w.Post(advert)
	ref := posted.EscrowRef
	assert.Equal(t, escrowStatus{"Open", "proven", "send_job", ref, ref, cardano.Hash32{}}, status(w, ref))
	r := w.Claim(ref)
	assert.Equal(t, "wait", status(w, ref).Next)
	submitted := w.Do("submit", w.Signed(r), w.Supplier)
	want := escrowStatus{"Submitted", "proven", "accept", ref, submitted.UTxORef, cardano.Hash32{}}
	assert.Equal(t, want, status(w, ref))
	assert.Equal(t, want, status(w, submitted.UTxORef))

	w.Refuses("accept", on(w.Supplier, ref), marketplace.CodeNotYours, "buyer")
	w.Refuses("reclaim", on(w.Buyer, ref), marketplace.CodeWrongState, "is Submitted")
	w.Wait(12*time.Minute - 2*time.Second)
	w.Refuses("release", on(w.Supplier, ref), marketplace.CodeTooEarly, "2s from now")
	accepted := w.Do("accept", on(w.Buyer, ref), w.Buyer)
	assert.Equal(t, buyer-3*ap3x-posted.Fee-accepted.Fee, w.Balance(w.Buyer))
	assert.InDelta(t, int64(seller+3*ap3x), int64(w.Balance(w.Supplier)), 0.9*ap3x)

	w.Restart()
	assert.Equal(t, escrowStatus{"Accepted", "proven", "none", ref, submitted.UTxORef, accepted.TxHash}, status(w, ref))
	w.Refuses("accept", on(w.Buyer, ref), marketplace.CodeWrongState, "is Accepted")
}

func TestFreeJob(t *testing.T) {
	w := markettest.StartGolden(t)
	posted := w.Post(w.Advertise(args{"price_lovelace": "0", "supplier_bond_lovelace": "0", "buyer_bond_lovelace": "0"}))
	w.Serve(posted.EscrowRef)
	before := w.Balance(w.Buyer)
	accepted := w.Do("accept", on(w.Buyer, posted.EscrowRef), w.Buyer)
	assert.Equal(t, before+posted.LockLovelace-posted.CostLovelace-accepted.Fee, w.Balance(w.Buyer))
}

func TestReleasedJob(t *testing.T) {
	w := markettest.StartGolden(t)
	posted := w.Post(w.Advertise(nil))
	ref := posted.EscrowRef
	w.Serve(ref)
	w.Wait(12 * time.Minute)
	w.Refuses("accept", on(w.Buyer, ref), marketplace.CodeTooLate, "buyer bond included")
	w.Refuses("release", on(w.Buyer, ref), marketplace.CodeNotYours, "supplier")
	assert.Equal(t, "release", status(w, ref).Next)
	before := w.Balance(w.Supplier)
	released := w.Do("release", on(w.Supplier, ref), w.Supplier)
	assert.Equal(t, before+posted.LockLovelace-released.Fee, w.Balance(w.Supplier))
	assert.Equal(t, "Released", status(w, ref).State)
}

func TestReclaimedJobs(t *testing.T) {
	w := markettest.StartGolden(t)
	advert := w.Advertise(nil)
	before := w.Balance(w.Buyer)
	deadline := strconv.FormatInt(testbed.GoldenTime.Add(8*time.Minute).UnixMilli()-500, 10)
	open, claimed := w.Do("post_escrow", markettest.Order(advert).With(args{"deliver_by_ms": deadline}), w.Buyer), w.Post(advert)
	r := w.Claim(claimed.EscrowRef)
	withoutRefund := w.Escrow(open.EscrowRef)
	withoutRefund.Refund = nil
	bare := w.Put(w.Contracts.Escrow, 5*ap3x, records.Encode(withoutRefund))
	w.Do("advert_retire", args{"advert_ref": advert.String()}, w.Supplier)

	w.Wait(8*time.Minute - time.Second)
	w.Refuses("reclaim", on(w.Buyer, open.EscrowRef), marketplace.CodeTooEarly, "deliver_by")
	w.Wait(time.Second)
	w.Refuses("submit", by(w.Supplier).With(w.Signed(r)), marketplace.CodeTooLate, "reclaim")
	w.Refuses("reclaim", on(w.Supplier, bare), marketplace.CodeNotYours, "buyer")
	assert.Equal(t, "reclaim", status(w, open.EscrowRef).Next)
	own := w.Do("reclaim", on(w.Buyer, open.EscrowRef), w.Buyer)
	w.Do("reclaim", on(w.Supplier, claimed.EscrowRef), w.Supplier) // anyone may return it to its buyer
	assert.Equal(t, before-open.Fee-claimed.Fee-own.Fee, w.Balance(w.Buyer))
	w.Do("reclaim", on(w.Buyer, bare), w.Buyer)
	assert.Equal(t, "Reclaimed", status(w, claimed.EscrowRef).State)
}

func TestRefundedJobs(t *testing.T) {
	w := markettest.StartGolden(t)
	posted := w.Post(w.Advertise(nil))
	w.Refuses("refund_revoked", on(w.Buyer, posted.EscrowRef), marketplace.CodeWrongState, "neither revoked nor retired")
	now := records.At(testbed.GoldenTime)
	ended := func(name string, status records.IdentityStatus) records.Escrow {
		escrow := w.Escrow(posted.EscrowRef)
		escrow.Agent = w.PutIdentity(w.Record(name).Tombstone(status))
		return escrow
	}
	retired := ended("retired", records.IdentityStatus{Standing: records.Retired, At: now})
	before := w.Balance(w.Buyer)
	ref := w.Put(w.Contracts.Escrow, 5*ap3x, records.Encode(retired))
	refunded := w.Do("refund_revoked", on(w.Buyer, ref), w.Buyer)
	assert.Equal(t, before+5*ap3x-refunded.Fee, w.Balance(w.Buyer))
	assert.Equal(t, "Refunded", status(w, ref).State)

	// Koios is held back, since it would show that these were never posted.
	w.FreezeKoios(true)
	ref = w.Put(w.Contracts.Escrow, 5*ap3x, records.Encode(retired.Submitted(now, cardano.Hash32{1})))
	w.Refuses("refund_revoked", on(w.Buyer, ref), marketplace.CodeWrongState, "its Submit stands")
	backdated := ended("revoked", records.IdentityStatus{Standing: records.Revoked, Reason: 1, At: now, InvalidFrom: &now})
	backdated.Refund = nil
	w.Do("refund_revoked", on(w.Supplier, w.Put(w.Contracts.Escrow, 5*ap3x, records.Encode(backdated.Submitted(now, cardano.Hash32{1})))), w.Supplier)
}

func TestFirstMarketplaceIsSettled(t *testing.T) {
	w := markettest.StartGolden(t)
	current := w.Advertise(nil)
	terms, err := records.Decode[records.Advert](w.UTxO(current).Datum)
	require.NoError(t, err)
	advert := w.Put(w.Contracts.LegacyAdvert, 2*ap3x, records.Encode(records.LegacyAdvert(terms)))
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(advert)), marketplace.CodeNotListed, "first marketplace")
	w.Do("advert_retire", args{"advert_ref": advert.String()}, w.Supplier)

	escrow := w.Escrow(w.Post(current).EscrowRef)
	put := func(e records.Escrow) cardano.OutRef {
		return w.Put(w.Contracts.LegacyEscrow, 5*ap3x, records.Encode(records.LegacyEscrow(e)))
	}
	w.FreezeKoios(true)
	submitted := escrow.Submitted(records.At(testbed.GoldenTime), cardano.Hash32{1})
	w.Do("accept", on(w.Buyer, put(submitted)), w.Buyer)
	w.Wait(10 * time.Minute)
	w.Do("release", on(w.Supplier, put(submitted)), w.Supplier)
	w.Do("reclaim", on(w.Buyer, put(escrow)), w.Buyer)
}
