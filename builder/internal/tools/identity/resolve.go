package identity

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type resolving struct {
	DID     records.DID `json:"did"`
	Version *int        `json:"versionId,omitzero"`
	Time    *moment     `json:"versionTime,omitzero"`
}

type resolution struct {
	DID    records.DID `json:"did" doc:"The canonical form"`
	Status string      `json:"status" enum:"active,suspended,revoked,retired"`
	Reason string      `json:"reason,omitzero"`
	At     tool.Time   `json:"at" doc:"The time that status is of"`
	// InvalidFrom is always the present one, since it reaches into the past.
	InvalidFrom tool.Time        `json:"invalidFrom,omitzero" doc:"Signatures from then on are void"`
	Document    *document        `json:"didDocument,omitzero" doc:"Absent once the agent has ended"`
	Metadata    documentMetadata `json:"didDocumentMetadata"`
	Record      *shownIdentity   `json:"record,omitzero"`
}

// documentMetadata lacks its times and version while the index is behind or down.
type documentMetadata struct {
	Deactivated bool   `json:"deactivated,omitzero"`
	Version     string `json:"versionId,omitzero"`
	Created     string `json:"created,omitzero"`
	Updated     string `json:"updated,omitzero"`
	NextUpdate  string `json:"nextUpdate,omitzero"`
}

func (r resolution) Text() string { return asText(fmt.Sprintf("%s is %s.", r.DID, r.Status), r) }

func (t tools) resolve(ctx context.Context, in resolving) (resolution, error) {
	if in.Version != nil && in.Time != nil {
		return resolution{}, fault.Invalid("versionTime", "give it or versionId, not both.")
	}
	id := idsOf(in.DID)
	found, err := t.readToJudge(ctx, Wanted{Agents: id, FirstAgents: id})
	if err != nil {
		return resolution{}, err
	}
	agent, err := found.Named(in.DID)
	if _, unadopted := found.FirstAgent(in.DID.Name); unadopted == nil && fault.CodeOf(err) == fault.NotFound {
		return t.resolveUnadopted(ctx, found, in)
	} else if err != nil {
		return resolution{}, err
	}
	if err := t.checkOrigin(ctx, in.DID); err != nil {
		return resolution{}, err
	}
	seen, err := t.versionOf(ctx, found, agent, in)
	if err != nil {
		return resolution{}, err
	}
	standing, why := seen.agent.Standing(records.Instant(records.At(seen.moment)))
	out := resolution{DID: agent.DID(), Status: standing.String(), Reason: why, At: tool.Time(seen.moment), Metadata: seen.metadata(), Record: showIdentity(seen.agent)}
	if from, isVoided := agent.InvalidFrom(); isVoided {
		out.InvalidFrom = kit.When(from)
	}
	if out.Metadata.Deactivated = standing.HasEnded(); !standing.HasEnded() {
		out.Document = documentOf(in.DID, seen.agent.Identity)
	}
	return out, nil
}

// checkOrigin refuses the first registry's form for an identifier that it never minted.
func (t tools) checkOrigin(ctx context.Context, did records.DID) error {
	if did.Policy.IsZero() {
		return nil
	}
	minted, err := t.AssetTxs(ctx, did.Asset(), 1)
	if err == nil && len(minted) == 0 {
		return fault.New(fault.NotFound, "the first registry never had this agent. Its DID is %s.", records.Canonical(did.Name))
	}
	return err
}

// resolveUnadopted gives no document, since the first registry holds only a key's hash.
func (t tools) resolveUnadopted(ctx context.Context, found *Records, in resolving) (resolution, error) {
	if _, err := t.allowlist.proof(ctx, t.Kit, found.Deployment, in.DID.Name); err != nil {
		return resolution{}, err
	} else if in.Version != nil || in.Time != nil {
		return resolution{}, fault.New(fault.NotFound, "%s has no versions until it is adopted.", in.DID)
	}
	return resolution{
		DID: records.Canonical(in.DID.Name), Status: records.Suspended.String(), At: tool.Time(found.Now()),
		Reason: "it is in the first registry, and has no Accountable party until its owner uses vector_build_identity_adopt. vector_get_agent_profile shows it",
	}, nil
}

// agentVersion is an agent as it was at one moment.
type agentVersion struct {
	agent  *Agent
	moment time.Time
	// number is the version's place in past, which is empty if the index could not tell.
	number int
	past   history
}

// versionOf finds the version that is asked for. The present one needs no index.
func (t tools) versionOf(ctx context.Context, found *Records, agent *Agent, in resolving) (seen agentVersion, err error) {
	seen = agentVersion{agent: agent, moment: found.Now()}
	if in.Version == nil && in.Time == nil {
		ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
		defer cancel()
		if past, err := t.historyOf(ctx, agent); err == nil && past.isWhole {
			seen.past, seen.number = past, len(past.versions)-1
		}
		return seen, nil
	}
	if in.Time != nil {
		if seen.moment = time.Time(kit.When(*in.Time.timestamp())); seen.moment.After(found.Now()) {
			return seen, fault.New(CodeBehind, "%s is after the newest block, of %s, so what held then is not settled. Leave the time out for the present state.", seconds(seen.moment), seconds(found.Now()))
		}
	}
	if seen.past, err = t.historyOf(ctx, agent); err != nil {
		return seen, err
	}
	if seen.number = seen.past.at(seen.moment); in.Version != nil {
		if seen.number = *in.Version; seen.number >= 0 && seen.number < len(seen.past.versions) {
			seen.moment = seen.past.versions[seen.number].since
		}
	}
	seen.agent, err = t.asOf(ctx, agent, seen.past, seen.number, seen.moment)
	return seen, err
}

func (s agentVersion) metadata() (m documentMetadata) {
	versions := s.past.versions
	if len(versions) == 0 {
		return m
	}
	m.Version, m.Created = strconv.Itoa(s.number), seconds(versions[0].since)
	if s.number > 0 {
		m.Updated = seconds(versions[s.number].since)
	}
	if s.number+1 < len(versions) {
		m.NextUpdate = seconds(versions[s.number+1].since)
	}
	return m
}
