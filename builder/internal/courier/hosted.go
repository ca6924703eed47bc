package courier

import (
	"context"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// chainName splits a chain's id, such as devnet-17, into its network and the rest.
var chainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z]{1,20})(-[a-z0-9-]{1,60})?$`) })

// HostedJournal opens the journal of the chain that a hosted builder says it serves, which
// a local builder of that chain shares. The network, if given, must be that chain's.
func HostedJournal(folder string, builder Tools, network string) *journal.File {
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
		case network != "" && name[1] != network:
			return "", fault.New(view.CodeWrongNetwork, "VECTOR_NETWORK is %s, but the hosted builder serves %s.", network, name[1])
		}
		known.Store(&status.ChainID)
		return status.ChainID, nil
	})
}
