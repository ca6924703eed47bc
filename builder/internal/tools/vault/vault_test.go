package vault_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed/markettest"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/vault"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type args = markettest.Args

const ap3x = amount.PerAP3X

// world has an owner, and a delegate whose key holds no coin. The buyer's wallet pays its fees.
type world struct {
	*markettest.World
	owner, delegate testbed.Wallet
	delegateID      cardano.Hash32
	advert          cardano.OutRef
}

func start(market *markettest.World) world {
	w := world{World: market, owner: market.NewWallet("owner"), delegate: testbed.NewWallet("delegate"), advert: market.Advertise(nil)}
	w.delegateID = w.PutIdentity(w.delegate.Identity("delegate"))
	return w
}

// delegation allows two of the advert's jobs, which lock 4.5 AP3X each, in an hour.
func (w world) delegation() records.Delegation {
	now := records.At(testbed.GoldenTime)
	return records.Delegation{
		Delegator: records.Delegator{Key: w.owner.KeyHash, Organisation: new("Acme")}, Delegate: w.delegateID, DelegateKey: w.delegate.KeyHash,
		Actions: []string{"marketplace.*"}, Resources: []string{"script:" + w.Contracts.Escrow.Hash.String()},
		NotBefore: now - 60_000, NotAfter: now + 86_400_000, Depth: 1, Remaining: 1,
		Limit: &records.ValueLimit{PerTx: 5 * ap3x, Total: 10 * ap3x, Period: 3_600_000},
	}
}

func (w world) open(delegation cardano.Hash32, coin string) markettest.Built {
	return w.Do("vault_open", args{"delegation": delegation.String(), "amount": coin}, w.owner)
}

func (w world) order(ref cardano.OutRef) args {
	return markettest.By(w.Buyer).With(markettest.Order(w.advert)).With(args{"vault_ref": ref.String(), "valid_minutes": "3"})
}

func (w world) pay(ref cardano.OutRef) markettest.Built {
	return w.Do("vault_pay", w.order(ref), w.Buyer, w.delegate)
}

type row struct {
	VaultRef                                          cardano.OutRef
	State, Problem                                    string
	BalanceLovelace, AvailableLovelace, SpentLovelace amount.Lovelace
}

func (w world) vaults(query args) []row {
	return markettest.Call[struct{ Vaults []row }](w.World, "get_vault", query).Vaults
}

// closeAll gives the fee.
func (w world) closeAll(query args, signers ...testbed.Wallet) amount.Lovelace {
	var refs []string
	for _, v := range w.vaults(query) {
		refs = append(refs, strconv.Quote(v.VaultRef.String()))
	}
	return w.Do("vault_close", args{"vault_refs": "[" + strings.Join(refs, ",") + "]"}, signers...).Fee
}

func TestVaultOfAPrincipal(t *testing.T) {
	w := start(markettest.StartGolden(t))
	before, owned := w.Balance(w.owner), args{"owner_key_hash": w.owner.Address.String()}
	opened := w.open(w.PutDelegation("root", w.delegation()), "20")
	assert.Equal(t, []row{{opened.VaultRef, "Live", "", 20 * ap3x, 5 * ap3x, 0}}, w.vaults(owned))

	fees := w.Balance(w.Buyer)
	first := w.pay(opened.VaultRef)
	second := w.pay(first.VaultRef)
	assert.Equal(t, []row{{second.VaultRef, "Live", "", 11 * ap3x, 1 * ap3x, 9 * ap3x}}, w.vaults(args{"vault_ref": second.VaultRef.String()}))
	w.Refuses("vault_pay", w.order(first.VaultRef), fault.NotFound, "new reference")
	w.Refuses("vault_pay", w.order(second.VaultRef), vault.CodeOverLimit, "9.000000 AP3X of the period's")

	w.Serve(first.EscrowRef)
	accepted := w.Do("accept", markettest.On(w.Buyer, first.EscrowRef), w.Buyer, w.delegate)
	w.Wait(64*time.Minute - time.Second)
	reclaimed := w.Do("reclaim", markettest.On(w.Buyer, second.EscrowRef), w.Buyer)
	assert.Equal(t, fees-first.Fee-second.Fee-accepted.Fee-reclaimed.Fee, w.Balance(w.Buyer))
	w.Refuses("vault_pay", w.order(second.VaultRef), vault.CodeOverLimit, "refunds do not restore it")
	w.Wait(time.Second)
	third := w.pay(second.VaultRef)
	rows := w.vaults(owned)
	require.Len(t, rows, 3)
	assert.Equal(t, row{third.VaultRef, "Live", "", 6_500_000, 5 * ap3x, 4_500_000}, rows[0])
	w.Refuses("vault_pay", w.order(rows[1].VaultRef), identity.CodeWrongState, "refund")

	fee := w.closeAll(owned, w.owner)
	assert.Equal(t, before-3*ap3x-third.LockLovelace-opened.Fee-fee, w.Balance(w.owner))
	assert.Empty(t, w.vaults(owned))
}

func TestVaultOfAnAgent(t *testing.T) {
	w := start(markettest.StartGolden(t))
	w.advert = w.Advertise(args{"price_lovelace": "200000", "buyer_bond_lovelace": "0"})
	owner, middle := w.PutIdentity(w.owner.Identity("owner")), w.PutIdentity(testbed.NewWallet("middle").Identity("middle"))
	root := w.delegation()
	root.Delegator, root.Delegate, root.DelegateKey = records.Delegator{IsAgent: true, Agent: owner}, middle, testbed.NewWallet("middle").KeyHash
	child := w.delegation()
	child.Delegator, child.Parent, child.Depth, child.Remaining = records.Delegator{IsAgent: true, Agent: middle}, new(w.PutDelegation("root", root)), 2, 0
	opening := args{"delegation": w.PutDelegation("child", child).String(), "amount": "10"}
	w.Refuses("vault_open", markettest.By(w.owner).With(opening), fault.InvalidArgument, "not this wallet's")
	opened := w.Do("vault_open", opening.With(args{"owner_did": middle.String()}), w.owner)

	paid := w.pay(opened.VaultRef)
	escrow := w.Escrow(paid.EscrowRef)
	assert.Equal(t, paid.LockLovelace, escrow.Total())
	assert.Equal(t, paid.LockLovelace-1_200_000, escrow.BuyerBond)
	w.Serve(paid.EscrowRef)
	w.Do("accept", markettest.On(w.Buyer, paid.EscrowRef), w.Buyer, w.delegate)
	w.closeAll(args{"owner_did": middle.String()}, w.owner, testbed.NewWallet("middle"))
}

func TestEveryBuildCanBeReplaced(t *testing.T) {
	w := start(markettest.Start(t))
	retry := func(name string, arguments args, signers ...testbed.Wallet) markettest.Built {
		first := markettest.Call[markettest.Built](w.World, name, markettest.By(signers[0]).With(arguments))
		second := w.Do(name, arguments.With(args{"replaces": first.TxHash.String()}), signers...)
		for _, signer := range signers {
			first.TxCBOR = signer.Sign(t, first.TxCBOR)
		}
		assert.Equal(t, chain.InputsSpent, fault.CodeOf(w.Client.Submit(t.Context(), first.TxCBOR)), name)
		return second
	}
	opened := retry("vault_open", args{"delegation": w.PutDelegation("root", w.delegation()).String(), "amount": "20"}, w.owner)
	paid := retry("vault_pay", w.order(opened.VaultRef), w.Buyer, w.delegate)
	retry("vault_close", args{"vault_refs": paid.VaultRef.String()}, w.owner)
	retry("claim", w.ClaimArgs(paid.EscrowRef), w.Supplier)
	posted := retry("post_escrow", markettest.Order(w.advert), w.Buyer)
	retry("submit", w.Signed(w.Claim(posted.EscrowRef)), w.Supplier)
	retry("accept", markettest.On(w.Buyer, posted.EscrowRef), w.Buyer)
	updated := retry("advert_update", args{"advert_ref": w.advert.String(), "model": "echo-2"}, w.Supplier)
	retry("advert_retire", args{"advert_ref": updated.AdvertRef.String()}, w.Supplier)
}

func TestAVaultThatCouldNotPayIsNotOpened(t *testing.T) {
	w := start(markettest.Start(t))
	for want, spoil := range map[string]func(*records.Delegation){
		"has no value_limit":          func(d *records.Delegation) { d.Limit = nil },
		"does not cover the action":   func(d *records.Delegation) { d.Actions = []string{"ocr.*"} },
		"does not cover the resource": func(d *records.Delegation) { d.Resources = nil },
		"holds from":                  func(d *records.Delegation) { d.NotAfter = d.NotBefore + 1 },
		"does not list key":           func(d *records.Delegation) { d.DelegateKey = w.owner.KeyHash },
	} {
		delegation := w.delegation()
		spoil(&delegation)
		w.Refuses("vault_open", markettest.By(w.owner).With(args{"delegation": w.PutDelegation(want, delegation).String(), "amount": "10"}), identity.CodeNotAuthorised, want)
	}
	good := markettest.By(w.owner).With(args{"delegation": w.PutDelegation("good", w.delegation()).String(), "amount": "10"})
	w.Refuses("vault_open", good.With(args{"owner_organisation": "Other"}), identity.CodeNotAuthorised, `"Acme"`)
	w.Refuses("vault_open", good.With(args{"amount": "0.5"}), txbuild.CodeBelowMinimum, "minimum")
	w.Refuses("vault_open", good.With(args{"delegation": cardano.Hash32{1}.String()}), fault.NotFound, "no delegation")
}

func TestPaymentsKeepToTheLimits(t *testing.T) {
	w := start(markettest.Start(t))
	delegation := w.PutDelegation("root", w.delegation())
	w.Refuses("vault_pay", w.order(w.open(delegation, "5").VaultRef), vault.CodeOverLimit, "cannot be topped up")
	ref := w.open(delegation, "50").VaultRef
	w.Refuses("vault_pay", w.order(ref).With(args{"advert_ref": w.Advertise(args{"price_lovelace": "2500001"}).String()}), vault.CodeOverLimit, "at a time")
	forged := w.Put(w.Contracts.Advert, 2*ap3x, w.UTxO(w.advert).Datum)
	w.Refuses("vault_pay", w.order(ref).With(args{"advert_ref": forged.String(), "ledger_decides": "true"}), marketplace.CodeNotListed, "stranger's")
	w.Refuses("vault_close", markettest.By(w.owner).With(args{"vault_refs": fmt.Sprintf("[%q,%[1]q]", ref)}), fault.InvalidArgument, "twice")

	w.Put(w.Contracts.Vault, 2*ap3x, []byte{0})
	w.Put(w.Contracts.Vault, 2*ap3x, records.Encode(records.Vault{Owner: records.Delegator{Key: w.Buyer.KeyHash}, Delegation: delegation}))
	rows := w.vaults(args{"delegation": delegation.String()})
	require.Len(t, rows, 3)
	assert.Contains(t, rows[2].Problem, "was made by")
	w.Refuses("get_vault", args{}, fault.InvalidArgument, "exactly one")
}
