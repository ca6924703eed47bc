// Package marketplace has the tools for hiring agents and serving jobs one step at a
// time. It needs no marketplace indexer: adverts and escrows come from the node, and
// their past from Koios. Anyone can write either with any datum, so none is believed
// until it has been checked.
package marketplace

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Why a tool refuses. The tool that claims uses the protocol's reasons instead.
const (
	// CodeNotListed reports an advert that must not be hired.
	CodeNotListed fault.Code = "advert_not_listed"
	// CodeForged reports an escrow that no buyer posted, or that holds less than it owes.
	CodeForged fault.Code = "escrow_forged"
	// CodeNotYours reports a wallet that is not the party whom the action needs.
	CodeNotYours fault.Code = "wrong_party"
	// CodeWrongState reports an escrow that has not come this far, or has gone further.
	CodeWrongState            = identity.CodeWrongState
	CodeTooEarly   fault.Code = "too_early"
	CodeTooLate    fault.Code = "too_late"
	// CodeIndexBehind reports that the answer needs a transaction that Koios lacks so far.
	CodeIndexBehind fault.Code = "index_behind"
)

// The parts that a required signer plays.
const (
	roleBuyer    ledger.Role = "buyer"
	roleSupplier ledger.Role = "supplier"
)

// Market is safe for concurrent use. It remembers only what spares a request, or
// bridges the minutes by which Koios trails the node.
type Market struct {
	kit        *kit.Kit
	identities *identity.Directory
	scripts    *validators.Source

	transactions *lru.Cache[cardano.Hash32, *pastTx]
	// authentic says of an advert whether its supplier signed the transaction that made it.
	authentic   *lru.Cache[cardano.OutRef, bool]
	jobAdverts  *lru.Cache[cardano.OutRef, advert]
	seenEscrows *lru.Cache[cardano.OutRef, seenEscrow]
	// traced holds where an escrow was last proved to be.
	traced  *lru.Cache[cardano.OutRef, standing]
	probes  *lru.Cache[string, probe]
	jobIDs  *lru.Cache[string, string]
	sending singleflight.Group
}

// New does no I/O.
func New(k *kit.Kit, identities *identity.Directory, scripts *validators.Source) *Market {
	return &Market{
		kit: k, identities: identities, scripts: scripts,
		transactions: kit.NewCache[cardano.Hash32, *pastTx](2048),
		authentic:    kit.NewCache[cardano.OutRef, bool](32768),
		jobAdverts:   kit.NewCache[cardano.OutRef, advert](256),
		seenEscrows:  kit.NewCache[cardano.OutRef, seenEscrow](4096),
		traced:       kit.NewCache[cardano.OutRef, standing](1024),
		probes:       kit.NewCache[string, probe](1024),
		jobIDs:       kit.NewCache[string, string](4096),
	}
}

// Tools lists the family. Only the list of suppliers is in the default toolset.
func (m *Market) Tools() []tool.Tool {
	read := func(name, title, failure, description string) tool.Spec {
		return kit.Spec("vector_marketplace_"+name, title, "Failed to "+failure, description)
	}
	build := func(name, title, description string) tool.Spec {
		return kit.BuildSpec("vector_build_marketplace_"+name, title, "Failed to build the transaction", description)
	}
	send := read("send_job", "Send a job", "send the job",
		"Send the job of a confirmed escrow to its supplier, who claims it and answers with a job id. Keep the id: it is the only way to the result. If the status is sending, call again.")
	send.Effect |= tool.Writes | tool.Idempotent
	send.Waits = true
	everyday := []tool.Tool{
		tool.New(read("list_suppliers", "List suppliers", "list suppliers", "List marketplace agents for hire, cheapest first, from adverts that their suppliers really posted."), m.listSuppliers),
	}
	return append(everyday, kit.Optional(
		tool.New(read("list_capabilities", "List capabilities", "list capabilities", "List the capabilities on offer in the marketplace, with how many adverts offer each."), m.listCapabilities),
		tool.New(read("get_supplier", "Get a supplier", "get the supplier", "Show one advert's terms, whether it is safe to hire, whether its supplier is free, and the description that it links to."), m.getSupplier),
		tool.New(read("list_adverts", "List a supplier's adverts", "list adverts", "List every advert in a supplier's name, with the reason why any is not listed. Others can write adverts in your name."), m.listAdverts),
		tool.New(read("get_escrow", "Get an escrow", "get the escrow", "Say where a job's escrow stands on chain, its deadlines, and what to do next."), m.getEscrow),
		tool.New(read("list_escrows", "List escrows", "list escrows", "List the unsettled escrow outputs that name a buyer or a supplier. Anyone can write one, so check each with vector_marketplace_get_escrow."), m.listEscrows),
		tool.New(send, m.sendJob),
		tool.New(read("get_job", "Get a job's result", "get the job", "Ask the supplier for a job's result, and verify its receipt. Suppliers keep a result for about ten minutes."), m.getJob),
		tool.New(read("verify_receipt", "Verify a receipt", "verify the receipt", "Check a receipt against the escrow, the result, the supplier's key and the hash on chain. It proves who answered, not that the answer is good."), m.verifyReceipt),
		tool.New(build("post_escrow", "Post an escrow", "Lock a job's price and both bonds for an advert. All of the lock is at risk: there is no dispute. Sign and submit within 3 minutes, then call vector_marketplace_send_job."), m.postEscrow),
		tool.New(build("accept", "Accept a job", "As the buyer, pay for a Submitted job and take back the buyer bond. After accept_by the bond is lost, so accept even a bad result."), m.accept),
		tool.New(build("reclaim", "Reclaim an escrow", "Return an escrow to its buyer, once deliver_by has passed with nothing submitted."), m.reclaim),
		tool.New(build("refund_revoked", "Refund a revoked agent's escrow", "Return an escrow to its buyer before its deadline, because the supplier's agent was revoked or retired."), m.refundRevoked),
		tool.New(build("claim", "Claim a job", "As the supplier, check an Open escrow against your advert and the payload, and take the job."), m.claim),
		tool.New(build("submit", "Submit a receipt", "As the supplier, record a Claimed job's signed receipt on chain, before deliver_by. Sign and submit within 2 minutes."), m.submit),
		tool.New(build("release", "Release an escrow", "As the supplier, take the whole escrow, once accept_by has passed without the buyer accepting."), m.release),
		tool.New(build("advert_post", "Post an advert", "Offer one capability of a did:vector agent. Its record must list the capability, and the supplier's key for transactions."), m.postAdvert),
		tool.New(build("advert_update", "Update an advert", "Change an advert's terms. It gets a new advert_ref, and escrows posted for the old one can no longer be claimed."), m.updateAdvert),
		tool.New(build("advert_retire", "Retire an advert", "Remove an advert, and return its deposit to its supplier."), m.retireAdvert),
	)...)
}

// deployment is the marketplace of the chain's network.
type deployment struct {
	network.Market
	http *outbound.Client
}

func (m *Market) deployment(ctx context.Context) (deployment, error) {
	found, err := m.kit.Identify(ctx)
	if err == nil && found.Deployment.Market.Escrow.IsZero() {
		err = fault.New(kit.CodeNotDeployed, "this network has no marketplace or vaults: they are deployed on mainnet and on the devnet.")
	}
	return deployment{found.Deployment.Market, outbound.For(found.Name)}, err
}

// Contracts gives the network's marketplace, or says that it has none.
func (m *Market) Contracts(ctx context.Context) (network.Market, error) {
	d, err := m.deployment(ctx)
	return d.Market, err
}

func (d deployment) client(a advert) supplier.Client {
	return supplier.Client{HTTP: d.http, Endpoint: a.Endpoint}
}
