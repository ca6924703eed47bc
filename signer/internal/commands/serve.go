package commands

import (
	"cmp"
	"log/slog"
	"os"
	"os/signal"
	"os/user"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/socket"
	"github.com/vectormcp/vector-mcp/signer/internal/tools"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the MCP tools, on a Unix socket for another OS user",
		Long: `Serve with --socket offers the MCP tools, and never the owner's commands, to this OS user
and those that --allow-user names. Their clients start "vector-signer connect".
Without --socket it serves standard input and output.`,
		Example: "  vector-signer serve --socket " + socket.DefaultPath + " --allow-user alice",
		Args:    cobra.NoArgs,
	}
	path := cmd.Flags().String("socket", "", "listen at this `path`")
	allowed := cmd.Flags().StringSlice("allow-user", nil, "let this `user`, by name or number, connect")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *path != "":
			return serveSocket(cmd, *path, *allowed)
		case len(*allowed) > 0:
			return fault.Invalid("--allow-user", "needs --socket.")
		default:
			return serveStdio(cmd, args)
		}
	}
	return cmd
}

func serveSocket(cmd *cobra.Command, path string, allowed []string) error {
	users, err := userIDs(allowed)
	if err != nil {
		return err
	}
	w, err := wallet.For(cmd)
	if err != nil {
		return err
	}
	if len(users) > 0 {
		// A hold names a command, which would find nothing if run as the agent's user.
		w.Config.OwnerPrefix = "sudo -u " + config.ShellQuote(ownUser()) + " " + w.Config.OwnerPrefix
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := socket.Listen(path, users)
	if err != nil {
		return err
	}
	offered, err := w.Tools()
	if err != nil {
		return err
	}
	slog.Info("listening", "socket", path, "users", allowed)
	return listener.Serve(ctx, tools.NewServer(offered))
}

func userIDs(names []string) (ids []int, err error) {
	for _, name := range names {
		var number string
		if found, err := user.Lookup(name); err == nil {
			number = found.Uid
		}
		id, err := strconv.ParseUint(cmp.Or(number, name), 10, 32)
		if err != nil {
			return nil, fault.Invalid("--allow-user", "no local user is called %q. Give the number that `id -u` prints for them.", name)
		}
		ids = append(ids, int(id))
	}
	return ids, nil
}

// ownUser is as sudo takes it.
func ownUser() string {
	id := strconv.Itoa(os.Geteuid())
	if found, err := user.LookupId(id); err == nil {
		return found.Username
	}
	return "#" + id
}
