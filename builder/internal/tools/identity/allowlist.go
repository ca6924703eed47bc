package identity

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// allowlist rebuilds, from the index, the list of identifiers that can be adopted: the
// first registry's oldest. It is kept once it has the deployment's root.
type allowlist struct {
	tree atomic.Pointer[merkleTree]
}

func (a *allowlist) proof(ctx context.Context, k *kit.Kit, deployment network.Deployment, id cardano.Hash32) ([]cardano.Hash32, error) {
	committed := deployment.Identity.Allowlist
	if committed.Root.IsZero() {
		return nil, nil
	}
	if a.tree.Load() == nil {
		oldest, err := k.FirstMinted(ctx, deployment.Registry, committed.Size)
		if err != nil {
			return nil, err
		}
		names := make([][]byte, len(oldest))
		for i, asset := range oldest {
			names[i] = []byte(asset.Name)
		}
		tree := newMerkleTree(names)
		if !slices.Equal(tree[len(tree)-1], []cardano.Hash32{committed.Root}) {
			return nil, fault.New(CodeBehind, "the %d oldest agents that Koios lists for the first registry are not the allowlist of %d. Use another Koios; an adoption can also be given its proof.",
				len(oldest), committed.Size)
		}
		a.tree.Store(&tree)
	}
	proof, isListed := a.tree.Load().proof(id)
	if !isListed {
		return nil, fault.New(fault.NotFound, "agent %s was registered after the first registry was replaced, so it never resolves and cannot be adopted. "+
			"vector_build_deregister_agent returns its deposit, and vector_build_identity_register makes a new identity.", id)
	}
	return proof, nil
}

// merkleTree holds each level, from the sorted leaves to the root.
type merkleTree [][]cardano.Hash32

func newMerkleTree(members [][]byte) merkleTree {
	level := make([]cardano.Hash32, len(members))
	for i, member := range members {
		level[i] = cardano.Sum32(member)
	}
	slices.SortFunc(level, cardano.Hash32.Compare)
	tree := merkleTree{level}
	for len(level) > 1 {
		var above []cardano.Hash32
		for pair := range slices.Chunk(level, 2) {
			if len(pair) == 2 {
				above = append(above, parentOf(pair[0], pair[1]))
			} else {
				above = append(above, pair[0])
			}
		}
		level, tree = above, append(tree, above)
	}
	return tree
}

// proof lists a member's siblings from its leaf upward.
func (t merkleTree) proof(member cardano.Hash32) (siblings []cardano.Hash32, isMember bool) {
	position, isMember := slices.BinarySearchFunc(t[0], cardano.Sum32(member[:]), cardano.Hash32.Compare)
	for _, level := range t {
		if sibling := position ^ 1; sibling < len(level) {
			siblings = append(siblings, level[sibling])
		}
		position /= 2
	}
	return siblings, isMember
}

func rootOf(member cardano.Hash32, proof []cardano.Hash32) cardano.Hash32 {
	node := cardano.Sum32(member[:])
	for _, sibling := range proof {
		node = parentOf(node, sibling)
	}
	return node
}

func parentOf(a, b cardano.Hash32) cardano.Hash32 {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	return cardano.Sum32(slices.Concat(a[:], b[:]))
}
