package courier

import (
	"context"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// chainName splits a chain's id, such as devnet-17, into its network and the rest.
var chainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z]{1,20})(-[a-z0-9-]{1,60})?$`) })

// HostedJournal opens the journal of the chain that a hosted builder says it serves, which
// a local builder of that chain shares. The expected network, if given, must be that chain's.
func HostedJournal(folder string, builder Tools, expected string) *journal.File {
	var known atomic.Pointer[string]
	return journal.NewFile(folder, func(ctx context.Context) (string, error) {
		if id := known.Load(); id != nil {
			return *id, nil
		}
		status, err := Ask[struct {
			ChainID string `json:"chainId"`
		}](ctx, builder, "vector_get_network_status", struct{}{})
		switch name := chainName().FindStringSubmatch(status.ChainID); {
		case err != nil:
			return "", err
		case name == nil:
			return "", fault.New(CodeBadAnswer, "the hosted builder does not say which chain it serves. Its node may be down: see vector_get_network_status.")
		// A public network has one id. Another would open an empty journal, in which every key is new.
		case expected != "" && (name[1] != expected || expected != network.DevnetName && name[2] != ""):
			return "", fault.New(view.CodeWrongNetwork, "VECTOR_NETWORK is %s, but the hosted builder serves %s.", expected, status.ChainID)
		}
		known.Store(&status.ChainID)
		return status.ChainID, nil
	})
}
