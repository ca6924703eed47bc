// Package improvement offers the tools of the Self-Improvement Module, in both of its
// generations: generation.go has what sets them apart. Their validators check no lock,
// and the first generation's check little else, so these tools hold to the rules that
// they leave out: a stake is built only for its owner, and a lock only if the step after
// it would pass.
package improvement

import (
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Why a build is refused.
const (
	CodeCooldown    fault.Code = "cooldown"
	CodeModuleRule  fault.Code = "module_rule"
	CodeUnavailable fault.Code = "module_unavailable"
	CodeNoStorage   fault.Code = "no_document_store"
)

const buildPrefix = "vector_build_self_improvement_"

type tools struct {
	*kit.Kit
	settings   config.Module
	scripts    *validators.Source
	identities *identity.Directory
	history    *history
	seeds      *seeds
	// movedCrossRefs is where the index last saw the cross-references' token.
	movedCrossRefs atomic.Pointer[cardano.OutRef]
}

// Tools lists the family.
func Tools(k *kit.Kit, identities *identity.Directory, scripts *validators.Source, settings config.Module) []tool.Tool {
	t := &tools{Kit: k, settings: settings, scripts: scripts, identities: identities, history: newHistory(k.Reader), seeds: newSeeds(k.Reader)}
	spec := kit.Spec
	build := func(name, what, description string) tool.Spec {
		return kit.BuildSpec(buildPrefix+name, "Build "+what, "Failed to build "+what, description)
	}
	uploading := func(spec tool.Spec) tool.Spec {
		if settings.Bucket != nil {
			spec.Effect |= tool.Writes | tool.Idempotent
		}
		return spec
	}
	return []tool.Tool{
		tool.New(spec("vector_self_improvement_browse", "Browse the Self-Improvement Module", "Failed to browse the module",
			"List the module's records, newest first. stakes lists all that address has at stake."), t.browse),
		tool.New(spec("vector_self_improvement_analyze_metrics", "Analyze the module's metrics", "Failed to analyze metrics",
			"The module's figures; overview includes minimum stakes."), t.metrics),
		tool.New(uploading(build("proposal_lock", "a proposal lock",
			"Proposal step 1 of 2: lock a stake, at risk. Give proposalDocument, or proposalHash and storageUri.")), t.lockProposal),
		tool.New(build("proposal_spend", "a proposal submission", "Proposal step 2 of 2: submit the lock."), t.submitProposal),
		tool.New(uploading(build("critique", "a critique",
			"Critique step 1 of 2: lock a stake, at risk. Give critiqueDocument, or critiqueHash and storageUri.")), t.lockCritique),
		tool.New(build("critique_spend", "a critique validation", "Critique step 2 of 2: validate the lock."), t.validate(kindCritique)),
		tool.New(build("endorse", "an endorsement", "Endorse another agent's proposal with a stake, at risk."), t.endorse),
		tool.New(build("endorse_spend", "an endorsement validation", "Endorsement step 2 of 2."), t.validate(kindEndorsement)),
		tool.New(uploading(build("amend", "an amendment", "Replace your proposal's JSON document.")), t.amend),
		tool.New(build("withdraw", "a withdrawal", "Get your stake back from a proposal, critique, endorsement or unsubmitted lock."), t.withdraw),
	}
}
