package wallet

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type networkStatus struct {
	Network   string           `json:"network"`
	ChainID   string           `json:"chainId,omitempty" doc:"Tells one devnet from another"`
	Problem   string           `json:"problem,omitempty" doc:"Why nothing can be built"`
	Tip       *tip             `json:"tip,omitzero"`
	Upstreams []upstreamHealth `json:"upstreams"`
}

type tip struct {
	Slot  uint64    `json:"slot"`
	Epoch uint64    `json:"epoch"`
	Time  tool.Time `json:"time"`
}

type upstreamHealth struct {
	Service chain.Service `json:"service"`
	Healthy bool          `json:"healthy"`
	Problem string        `json:"problem,omitempty"`
	Block   uint64        `json:"block,omitzero"`
	Sync    string        `json:"sync,omitempty"`
}

// networkStatus succeeds even when nothing answers, since saying so is its job.
func (t tools) networkStatus(ctx context.Context, _ struct{}) (networkStatus, error) {
	var (
		health chain.Health
		probe  sync.WaitGroup
	)
	probe.Go(func() { health = t.Health(ctx) })
	found, err := t.Identify(ctx)
	out := networkStatus{Network: cmp.Or(found.Name, view.UnknownNetwork)}
	if err == nil {
		out.ChainID, err = t.ChainID(ctx)
	}
	if err == nil {
		out.Tip, err = t.tip(ctx)
	}
	if err != nil {
		out.Problem = err.Error()
	}
	probe.Wait()
	for _, endpoint := range health {
		row := upstreamHealth{Service: endpoint.Service, Healthy: endpoint.Healthy(), Problem: endpoint.Problem, Block: endpoint.Height}
		if endpoint.Sync > 0 {
			row.Sync = strconv.FormatFloat(endpoint.Sync*100, 'f', 3, 64) + "%"
		}
		out.Upstreams = append(out.Upstreams, row)
	}
	return out, nil
}

func (t tools) tip(ctx context.Context) (*tip, error) {
	env, err := t.Env(ctx)
	if err != nil {
		return nil, err
	}
	return &tip{Slot: env.Slot, Epoch: env.Timeline.Epoch(env.Slot), Time: tool.Time(env.Now())}, nil
}

func (s networkStatus) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Network Status\n\nNetwork: %s\n", s.Network)
	if s.Problem != "" {
		fmt.Fprintf(&text, "Problem: %s\n", s.Problem)
	}
	if s.Tip != nil {
		fmt.Fprintf(&text, "Tip: slot %d, epoch %d, at %s\n", s.Tip.Slot, s.Tip.Epoch, s.Tip.Time)
	}
	for _, upstream := range s.Upstreams {
		fmt.Fprintf(&text, "- %s: %s", upstream.Service.Title(), cmp.Or(upstream.Problem, "healthy"))
		if upstream.Block > 0 {
			fmt.Fprintf(&text, ", block %d", upstream.Block)
		}
		if upstream.Sync != "" {
			fmt.Fprintf(&text, ", sync %s", upstream.Sync)
		}
		text.WriteString("\n")
	}
	return text.String()
}
