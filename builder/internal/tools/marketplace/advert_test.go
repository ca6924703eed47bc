package marketplace_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed/markettest"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// server is a supplier's, which answers each path as the test says.
type server struct {
	mu      sync.Mutex
	answers map[string]answer
	asked   []string
}

type answer struct {
	status int
	body   string
}

// serving starts a world whose adverts lead to a server of the test's own.
func serving(t testing.TB) (*markettest.World, *server) {
	s := &server{answers: map[string]answer{supplier.StatusRoute: {http.StatusOK, `{"status":"free"}`}}}
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	w := markettest.Start(t)
	w.Endpoint = listening.URL
	return w, s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, r.URL.Path)
	w.WriteHeader(cmp.Or(s.answers[r.URL.Path].status, http.StatusNotFound))
	fmt.Fprint(w, s.answers[r.URL.Path].body)
}

func (s *server) answer(path string, status int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[path] = answer{status, body}
}

func (s *server) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

type supplierRow struct {
	AdvertRef                  cardano.OutRef
	Status                     string
	CostLovelace, LockLovelace amount.Lovelace
}

type supplierList struct {
	Suppliers         []supplierRow
	NotFree, Unproven int
}

func suppliers(w *markettest.World, query args) supplierList {
	return markettest.Call[supplierList](w, "list_suppliers", query)
}

func termsAt(t testing.TB, w *markettest.World, ref cardano.OutRef) records.Advert {
	terms, err := records.Decode[records.Advert](w.UTxO(ref).Datum)
	require.NoError(t, err)
	return terms
}

func advertOutput(w *markettest.World, terms records.Advert) cardano.Output {
	return cardano.Output{Address: w.Contracts.Advert.Address(), Value: cardano.Value{Coin: 5 * ap3x}, Datum: records.Encode(terms)}
}

// payAdvert has a wallet write any advert, with a plain payment.
func payAdvert(w *markettest.World, wallet testbed.Wallet, terms records.Advert) cardano.OutRef {
	return cardano.OutRef{TxHash: w.Run(wallet, txbuild.Intent{Outputs: []cardano.Output{advertOutput(w, terms)}})}
}

func TestSuppliersAreRankedByWhatAJobCosts(t *testing.T) {
	w, s := serving(t)
	s.answer("/busy/status", http.StatusOK, `{"status":"working"}`)
	lowPrice := w.Advertise(args{"price_lovelace": "1", "supplier_bond_lovelace": "50000000"})
	usual := w.Advertise(nil)
	busy := w.Advertise(args{"endpoint_url": w.Endpoint + "/busy", "price_lovelace": "0", "buyer_bond_lovelace": "0"})
	w.Restart()

	free := []supplierRow{{usual, "free", 3 * ap3x, 4_500_000}, {lowPrice, "free", 50_000_001, 51_500_001}}
	assert.Equal(t, supplierList{Suppliers: free, NotFree: 1}, suppliers(w, args{"capability_id": markettest.Capability}))
	all := suppliers(w, args{"only_free": "false"}).Suppliers
	assert.Equal(t, append([]supplierRow{{busy, "working", 1 * ap3x, w.Post(busy).LockLovelace}}, free...), all)
	assert.Empty(t, suppliers(w, args{"capability_id": "other"}).Suppliers)
	type count struct {
		CapabilityID  string
		SupplierCount int
	}
	assert.Equal(t, []count{{markettest.Capability, 3}}, markettest.Call[struct{ Capabilities []count }](w, "list_capabilities", nil).Capabilities)
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(lowPrice)).With(args{"max_lock_lovelace": "51500000"}), fault.InvalidArgument, "locks 51.500001 AP3X")
}

func TestABadAdvertIsNeitherListedNorHiredNorCalled(t *testing.T) {
	w, s := serving(t)
	honest := w.Advertise(nil)
	now := records.At(testbed.GoldenTime)
	agent := func(name string, change func(*records.Identity)) func(*records.Advert) {
		record := w.Record(name)
		change(&record)
		return func(a *records.Advert) { a.Agent = w.PutIdentity(record) }
	}
	terms := termsAt(t, w, honest)
	terms.Endpoint += "/bad"
	bad := map[string]cardano.OutRef{"may be a stranger's": payAdvert(w, w.NewWallet("forger"), terms)}
	for want, spoil := range map[string]func(*records.Advert){
		"status is Retired":       func(a *records.Advert) { a.Retired = true },
		"model: must be":          func(a *records.Advert) { a.Model = "\xff" },
		"max_processing_ms":       func(a *records.Advert) { a.MaxProcessingMS = 60_000 },
		"no larger escrow":        func(a *records.Advert) { a.SupplierBond = math.MaxUint64 },
		"no query":                func(a *records.Advert) { a.Endpoint += "?" },
		"registry has no":         func(a *records.Advert) { a.Agent = cardano.Hash32{1} },
		"does not list the capab": agent("other", func(i *records.Identity) { i.Capabilities = []string{"other"} }),
		"does not list key":       agent("keyless", func(i *records.Identity) { i.Keys[0].Purposes = records.ForAssertion }),
		"is a subagent":           agent("child", func(i *records.Identity) { i.Lineage = &records.Lineage{Parent: w.Agent, Depth: 1} }),
		"no Accountable party":    agent("ending", func(i *records.Identity) { i.Parties[0].NotAfter = new(now + 400_000) }),
		"is retired":              agent("retired", func(i *records.Identity) { *i = i.Tombstone(records.IdentityStatus{Standing: records.Retired}) }),
		"held by": agent("held", func(i *records.Identity) {
			i.Status = records.IdentityStatus{Standing: records.Suspended, Holds: []records.Hold{{Until: now}}}
		}),
	} {
		spoilt := terms
		spoil(&spoilt)
		bad[want] = payAdvert(w, w.Supplier, spoilt)
	}
	for want, ref := range bad {
		w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(ref)), marketplace.CodeNotListed, want)
		assert.Contains(t, markettest.Call[struct{ Problem string }](w, "get_supplier", args{"advert_ref": ref.String()}).Problem, want)
	}
	elsewhere, malformed := w.Put(w.Contracts.Vault, 5*ap3x, records.Encode(terms)), w.Put(w.Contracts.Advert, 5*ap3x, []byte{0})
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(elsewhere)), fault.NotFound, "not an advert")
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(malformed)), fault.NotFound, "not an advert")
	w.Refuses("post_escrow", by(w.Supplier).With(markettest.Order(honest)), marketplace.CodeNotYours, "cannot hire itself")

	listed := suppliers(w, args{"only_free": "false"}).Suppliers
	require.Len(t, listed, 1)
	assert.Equal(t, honest, listed[0].AdvertRef)
	assert.Equal(t, []string{supplier.StatusRoute}, s.requests())
	assert.Equal(t, len(bad)+1, markettest.Call[struct{ Total int }](w, "list_adverts", args{"supplier": w.Supplier.Address.String()}).Total)

	w.Do("advert_retire", args{"advert_ref": honest.String()}, w.Supplier)
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(honest)), fault.NotFound, "updated or retired")
}

func TestOnlyTheSuppliersSignatureMakesAnAdvertAuthentic(t *testing.T) {
	w, _ := serving(t)
	sponsored := w.Do("advert_post", w.Terms().With(args{"did": w.Agent.String(), "supplier_key_hash": w.Supplier.KeyHash.String()}), w.Buyer, w.Supplier).AdvertRef
	terms := termsAt(t, w, sponsored)
	// A forger spends an advert of its own, as an update would, and writes one in the supplier's name.
	forger, own := w.NewWallet("forger"), terms
	own.Supplier = forger.KeyHash
	w.Run(forger, txbuild.Intent{
		Spends:  []txbuild.Spend{{UTxO: w.UTxO(payAdvert(w, forger, own)), Redeemer: records.RetireAdvertRedeemer()}},
		Outputs: []cardano.Output{advertOutput(w, terms)}, Signers: []cardano.Hash28{forger.KeyHash},
		References: []cardano.UTxO{w.UTxO(w.Contracts.Advert.Reference)},
	})
	assert.Empty(t, suppliers(w, nil).Suppliers)

	update := by(w.Buyer).With(args{"advert_ref": sponsored.String(), "price_lovelace": "5"})
	w.Refuses("advert_update", update, marketplace.CodeNotListed, "give every term")
	updated := w.Do("advert_update", update.With(w.Terms()), w.Buyer, w.Supplier).AdvertRef
	w.Restart()
	assert.Equal(t, []supplierRow{{updated, "free", 3 * ap3x, 4_500_000}}, suppliers(w, nil).Suppliers)
}

func TestAnAdvertWaitsForKoios(t *testing.T) {
	w, _ := serving(t)
	w.FreezeKoios(true)
	advert := w.Advertise(nil)
	assert.Len(t, suppliers(w, nil).Suppliers, 1, "its own builder knows who posted it")
	w.Restart()
	assert.Equal(t, supplierList{Suppliers: []supplierRow{}, Unproven: 1}, suppliers(w, nil))
	w.Refuses("post_escrow", by(w.Buyer).With(markettest.Order(advert)), marketplace.CodeIndexBehind, "Try again")
	require.NoError(t, w.Disrupt(devnet.Disruption{Service: devnet.Koios, Fault: devnet.RateLimit}))
	w.Refuses("list_suppliers", nil, chain.Unavailable, "Koios")
	w.Advertise(nil)
	listed := suppliers(w, nil)
	assert.Equal(t, []int{1, 1}, []int{len(listed.Suppliers), listed.Unproven})
}

func TestAnAdvertsDetailMustMatchItsHash(t *testing.T) {
	w, s := serving(t)
	const detail = "{\n  \"about\": \"echoes\"\n}"
	query := args{"advert_ref": w.Advertise(args{"detail_uri": w.Endpoint + "/detail", "detail_hash": receipt.Sum([]byte(detail)).String()}).String()}
	type shown struct{ Detail, DetailProblem, SupplierPubKeyHex string }
	key := w.Supplier.PublicKey().String()
	s.answer("/detail", http.StatusOK, detail)
	assert.Equal(t, shown{`{ "about": "echoes" }`, "", key}, markettest.Call[shown](w, "get_supplier", query))
	s.answer("/detail", http.StatusOK, "changed")
	assert.Equal(t, shown{"", "what the server sent does not match detail_hash.", key}, markettest.Call[shown](w, "get_supplier", query))
}

func TestBadTermsAreNotAdvertised(t *testing.T) {
	w := markettest.Start(t)
	good := by(w.Supplier).With(w.Terms()).With(args{"did": w.Agent.String()})
	for want, change := range map[string]args{
		"must start with https": {"endpoint_url": "http://supplier.invalid"},
		"user name":             {"endpoint_url": "https://a:b@supplier.invalid"},
		"capability_id":         {"capability_id": strings.Repeat("é", 33)},
		"max_processing_ms":     {"max_processing_ms": "86400001"},
		"detail_hash: is req":   {"detail_uri": "https://supplier.invalid/a"},
		"needs a detail_uri":    {"detail_hash": cardano.Hash32{1}.String()},
	} {
		w.Refuses("advert_post", good.With(change), fault.InvalidArgument, want)
	}
	w.Refuses("advert_post", good.With(by(w.Buyer)), supplier.AgentNotEligible, "does not list key")
}

func TestTestnetHasNoMarketplace(t *testing.T) {
	k := testbed.StartWith(t, devnet.Config{Genesis: validators.Genesis{Network: network.DevnetOfTestnet}}).Kit
	list := marketplace.New(k, nil, nil).Tools()[0]
	_, err := list.Call(t.Context(), nil)
	assert.Equal(t, kit.CodeNotDeployed, fault.CodeOf(err))
}

func BenchmarkListSuppliers(b *testing.B) {
	for _, forgeries := range []int{0, 400} {
		w, _ := serving(b)
		terms := termsAt(b, w, w.Advertise(nil))
		for range 49 {
			payAdvert(w, w.Supplier, terms)
		}
		w.Create(slices.Repeat([]cardano.Output{advertOutput(w, terms)}, forgeries)...)
		b.Run(fmt.Sprintf("50 adverts and %d forgeries", forgeries), func(b *testing.B) {
			for b.Loop() {
				require.NotEmpty(b, suppliers(w, nil).Suppliers)
			}
		})
	}
}

func TestARefundCannotPoseAsTheReclaimersAdvert(t *testing.T) {
	w := markettest.Start(t)
	honest := w.Advertise(nil)
	terms, err := records.Decode[records.Advert](w.UTxO(honest).Datum)
	require.NoError(t, err)
	terms.Endpoint = "https://forger.invalid"
	bait := w.Escrow(w.Post(honest).EscrowRef)
	bait.Buyer, bait.Refund = w.Supplier.KeyHash, &records.Refund{Address: w.Contracts.Advert.Address(), Datum: records.Encode(terms)}
	ref := w.Put(w.Contracts.Escrow, 10_000_000, records.Encode(bait))
	w.Wait(time.Hour)
	w.Do("reclaim", on(w.Supplier, ref), w.Supplier)

	list := markettest.Call[struct {
		Adverts []struct {
			AdvertRef cardano.OutRef
			Listed    bool
		}
	}](w, "list_adverts", args{"supplier": w.Supplier.Address.String()})
	require.Len(t, list.Adverts, 2)
	for _, advert := range list.Adverts {
		assert.Equal(t, advert.AdvertRef == honest, advert.Listed)
	}
}
