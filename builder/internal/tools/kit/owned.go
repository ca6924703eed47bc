package kit

import (
	"context"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Owned describes what a key owns in one family's contracts, such as "agent did:…".
type Owned func(ctx context.Context, key cardano.Hash28) ([]string, error)

// AddOwned registers a family's look-up. Call it before any tool.
func (k *Kit) AddOwned(lookUp Owned) { k.owned = append(k.owned, lookUp) }

// StaysOwned tells a wallet that is being emptied what its key goes on owning.
func (k *Kit) StaysOwned(ctx context.Context, key cardano.Hash28) string {
	const most = 5
	ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
	defer cancel()
	var owned []string
	for _, lookUp := range k.owned {
		found, _ := lookUp(ctx, key) // the general words below cover what cannot be read
		owned = append(owned, found...)
	}
	if len(owned) > most {
		owned = append(owned[:most], fmt.Sprintf("%d more", len(owned)-most))
	}
	if len(owned) == 0 {
		return "Whatever this wallet's key owns in contracts stays there."
	}
	return fmt.Sprintf("This wallet's key still owns %s, and whatever else it has in contracts. Keep the key: taking those out needs it, and AP3X for the fee.", strings.Join(owned, ", "))
}
