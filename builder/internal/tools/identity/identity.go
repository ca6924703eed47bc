// Package identity offers the tools of did:vector identities, attestations and
// delegations, and finds those records for other families.
//
// Every build goes through tools.build, which gives a plan to a function that says
// what the transaction does. Changes to an identity share changeTool on top of that.
package identity

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type tools struct {
	*kit.Kit
	directory *Directory
	allowlist *allowlist
	steps     *lru.Cache[stepKey, step]
}

// Tools lists the family.
func Tools(directory *Directory) []tool.Tool {
	t := tools{Kit: directory.kit, directory: directory, allowlist: new(allowlist), steps: kit.NewCache[stepKey, step](rememberedSteps)}
	everyday := []tool.Tool{
		tool.New(building("identity_register", "an identity's registration", "Build a did:vector identity. Locks 10 AP3X."), t.register),
	}
	return append(everyday, kit.Optional(
		tool.New(reading("resolve_did", "Resolve a DID", "A DID's keys and status, now or in the past."), t.resolve),
		tool.New(building("identity_adopt", "an old agent's adoption",
			"Build the move of an agent from the first registry to the identity registry. It keeps its identifier and, unless you give another, its profile."), t.adopt),
		changeTool[update](t, records.UpdateIdentity, building("identity_update", "an identity's update",
			"Build a change to an identity's profile, keys or parties. What is left out is kept. New keys, and parties that are added, changed or removed, sign too.")),
		changeTool[handover](t, records.ChangeController, building("identity_change_controller", "a change of controller",
			"Build the transfer of an identity to another key, which signs too. It ends the subagents.")),
		changeTool[suspension](t, records.Suspend, building("identity_suspend", "an identity's suspension", "Build a hold on an agent, for up to 30 days.")),
		changeTool[resumption](t, records.Unsuspend, building("identity_unsuspend", "the end of a hold", "Build the lifting of a hold by its author.")),
		changeTool[revocation](t, records.Revoke, building("identity_revoke", "an identity's revocation",
			"Build the final end of an agent for a reason, such as a stolen key. It can void past signatures.")),
		changeTool[retirement](t, records.Retire, building("identity_retire", "an identity's retirement",
			"Build the final, orderly end of an agent, returning all but about 1.6 AP3X of its deposit.")),
		changeTool[succession](t, records.SetSuccessor, building("identity_set_successor", "the naming of a successor", "Build the naming, once, of an ended agent's successor.")),
		changeTool[reclamation](t, records.Reclaim, building("identity_reclaim", "a deposit's return", "Build the return of an ended agent's deposit.")),
		changeTool[subagentsEnd](t, records.EndSubagents, building("identity_end_subagents", "the end of subagents", "Build the final end of all of an agent's subagents.")),
		changeTool[recoveryStart](t, records.StartRecovery, building("identity_recovery_start", "the start of a recovery",
			"Build the guardians' naming of a new controller, which signs too. It can be completed 7 days later.")),
		changeTool[recoveryCancel](t, records.CancelRecovery, building("identity_recovery_cancel", "the cancelling of a recovery",
			"Build the guardians' cancelling of a recovery. A controller stops one by setting guardian_threshold to 0.")),
		changeTool[recoveryComplete](t, records.CompleteRecovery, building("identity_recovery_complete", "the completion of a recovery",
			"Build the last step of a recovery whose 7 days are over. Anyone can send it.")),
		tool.New(reading("verify_signature_at", "Verify an agent's signature",
			"Whether a signature is by a key that an active agent listed, now or at a past time."), t.verifySignature),

		tool.New(building("attestation_attest", "an attestation", "Build a public claim about an agent. Locks 5 AP3X until 90 days after it is revoked or ends."), t.attest),
		attestationTool[attestationRevocation](t, building("attestation_revoke", "an attestation's revocation", "Build the issuer's final revocation of an attestation.")),
		attestationTool[contest](t, building("attestation_contest", "a reply to an attestation", "Build the subject's public reply to an attestation.")),
		attestationTool[withdrawal](t, building("attestation_withdraw", "an attestation's withdrawal",
			"Build the return of an attestation's deposit, 90 days after it was revoked or ended.")),
		tool.New(reading("get_attestation", "Get an attestation", "An attestation, and whether it holds now."), t.getAttestation),
		tool.New(reading("list_attestations", "List attestations", "Attestations by subject, issuer or type, newest first."), t.listAttestations),
		tool.New(reading("check_attestation", "Check an attestation",
			"Whether an attestation holds, and is what you expect. Anyone can attest, so give expected_issuer."), t.checkAttestation),

		tool.New(building("delegation_delegate", "a delegation", "Build a delegation, which lets one key of an agent act for you. That key signs too."), t.delegate),
		tool.New(building("delegation_undelegate", "the end of a delegation",
			"Build the end of a delegation, returning its coin. End those that pass it on first, or only their own delegators can."), t.undelegate),
		tool.New(kit.BuildSpec("vector_delegation_request_cosign", "Ask a delegate to sign", "Failed to get the delegate's signature",
			"Send a built delegation to the delegate's endpoint, for its key's signature."), t.requestCosign),
		tool.New(reading("get_delegation", "Get a delegation", "A delegation, and whether it can be used now."), t.getDelegation),
		tool.New(reading("check_delegation_use", "Check a delegation's use", "Whether a delegation allows an action on a resource."), t.checkDelegationUse),
	)...)
}

func building(name, what, description string) tool.Spec {
	return kit.BuildSpec("vector_build_"+name, "Build "+what, "Failed to build "+what, description)
}

func reading(name, title, description string) tool.Spec {
	return kit.Spec("vector_"+name, title, "Failed to "+strings.ToLower(title[:1])+title[1:], description)
}
