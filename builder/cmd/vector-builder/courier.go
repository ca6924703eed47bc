package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/vectormcp/vector-mcp/builder/internal/commands"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/relay"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/toolsets"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// localCourier may call every tool, whichever toolsets the agent is offered.
func localCourier(s *services, sets []toolsets.Set, signer *link.Signer) *courier.Courier {
	return courier.New(courier.Config{Builder: allTools(sets), Signer: courier.MCP(signer.CallTool), Journal: s.journal})
}

// resumeHires lets an agent hire, and finishes what earlier builders left open.
func resumeHires(c *courier.Courier) (stop func()) {
	buyer := jobs.NewBuyer(c)
	buyer.Resume()
	return buyer.Close
}

func allTools(sets []toolsets.Set) (tools courier.Local) {
	for _, set := range sets {
		tools = append(tools, set.Tools...)
	}
	return tools
}

func (f *flags) hostedCourier(mirror *relay.Relay, settings config.Config, signer *link.Signer) *courier.Courier {
	builder := courier.MCP(mirror.Forward)
	return courier.New(courier.Config{
		Builder: builder, Hosted: true, Signer: courier.MCP(signer.CallTool),
		Journal: courier.HostedJournal(settings.JournalFolder, builder, f.network),
	})
}

// session joins a builder and a signer for one of the owner's commands. Like a stdio builder,
// it shares the user's journal, and does not let the .env of some folder choose the chain.
func (f *flags) session(ctx context.Context) (*commands.Session, error) {
	if f.signer.Program == "" && f.signer.Socket == "" {
		f.signer.Program = link.Beside()
	}
	signer, err := link.New(f.signer)
	if err != nil {
		return nil, err
	}
	f.stdio, f.network = true, courier.NetworkOf(ctx, courier.MCP(signer.CallTool))
	session := &commands.Session{Link: signer, Serve: server.ServeHandler, Close: signer.Close}
	settings, err := f.settings()
	if err == nil {
		silenceLog(settings)
		err = f.addBuilder(session, settings)
	}
	if err != nil {
		signer.Close()
		return nil, err
	}
	return session, nil
}

func (f *flags) addBuilder(session *commands.Session, settings config.Config) error {
	if f.remote != "" {
		mirror, err := relay.New(f.remote, settings.RemoteToken, "")
		if err != nil {
			return err
		}
		session.Courier = f.hostedCourier(mirror, settings, session.Link)
		mirror.Adapt, session.Where = session.Extend, mirror.Host()
		session.Offered = func(ctx context.Context, _ string) ([]mcpserver.ServerTool, error) { return mirror.Tools(ctx) }
		return nil
	}
	if settings.Chain.Embedded() {
		fmt.Fprintln(os.Stderr, "Note: this command has a new, empty devnet of its own. For one that lasts, run `vector-builder devnet` and set its three URLs, as in docs/walkthrough.md.")
	}
	s, err := startServices(settings)
	if err != nil {
		return err
	}
	sets := catalogue(s)
	session.Courier, session.Where = localCourier(s, sets, session.Link), cmp.Or(settings.Chain.Network, "the configured chain")
	session.Offered = func(_ context.Context, name string) ([]mcpserver.ServerTool, error) {
		wanted := slices.DeleteFunc(allTools(sets), func(t tool.Tool) bool { return name != "" && t.Name != name })
		return session.Extend(tool.Define(wanted)), nil
	}
	session.Close = func() { s.close(); session.Link.Close() }
	return nil
}
