package install

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/remote"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
	"github.com/vectormcp/vector-mcp/signer/internal/clients"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

type setupFlags struct {
	network, remote, socket, file string
	local, dryRun                 bool
	passphrase                    *console.Passphrase
}

// SetupCommand is `vector-signer setup`.
func SetupCommand() *cobra.Command {
	var f setupFlags
	cmd := &cobra.Command{
		Use:   "setup claude-code|claude-desktop|cursor",
		Short: "Register both servers with an MCP client",
		Long: `Adds the builder, as "vector", and vector-signer to the client's configuration file, with
absolute paths. The builder is told of the signer, so that a payment is one call.
The rest of the file stays as it is, and a backup is kept beside it.
Running it again is safe. A remote builder's token is read from ` + remote.TokenVariable + `.`,
		Example: `  vector-signer setup claude-code --network devnet
  vector-signer setup claude-desktop --remote https://builder.example.com/mcp --dry-run`,
		ValidArgs: clients.Names,
		Args:      cobra.ArbitraryArgs,
		RunE:      f.run,
	}
	cmd.Flags().StringVar(&f.network, "network", "", "the network's `name`: testnet, mainnet or devnet (default: $VECTOR_NETWORK, the one set up before, or testnet)")
	cmd.Flags().StringVar(&f.remote, "remote", "", "use the builder at this `URL` instead of a local one")
	cmd.Flags().StringVar(&f.socket, "socket", "", "use the signer that serves this `path` as another OS user")
	cmd.Flags().BoolVar(&f.local, "local", false, "give up an earlier --remote, --socket or --profile that is not given again")
	cmd.Flags().StringVar(&f.file, "config", "", "edit this `file` instead of the client's own")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the two entries and write nothing")
	f.passphrase = console.PassphraseFlag(cmd)
	offer(cmd, "network", network.TestnetName, network.MainnetName, network.DevnetName)
	offer(cmd, "remote")
	return cmd
}

// offer makes the shell complete a flag with these values, and not with files.
func offer(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *setupFlags) run(cmd *cobra.Command, args []string) error {
	client, err := clients.ByName(strings.Join(args, " "))
	if err != nil {
		return fault.New(fault.InvalidArgument, "%v.", err)
	}
	settings, err := console.Settings(cmd)
	if err != nil {
		return err
	}
	plan, err := f.plan(client, settings)
	if err != nil {
		return err
	}
	if f.file == "" {
		f.file, err = client.ConfigPath()
	} else {
		f.file, err = filepath.Abs(userdir.ExpandHome(f.file))
	}
	if err != nil {
		return err
	}
	change, err := clients.Prepare(f.file, plan)
	if err != nil {
		return err
	}

	notes := cmd.ErrOrStderr()
	if err := f.carryOut(change, cmd.OutOrStdout(), notes); err != nil {
		return err
	}
	if len(change.Kept) > 0 {
		fmt.Fprintf(notes, "Kept from the earlier entries: %s.\n", strings.Join(change.Kept, ", "))
	}
	if plan.Token != "" {
		fmt.Fprintln(notes, "The builder's entry holds its token: keep the file and its backups out of version control.")
	}
	for _, project := range change.Shadowed {
		fmt.Fprintf(notes, "In %q, Claude Code prefers that project's own entry. Remove it there with `claude mcp remove --scope local NAME`.\n", project)
	}
	if plan.Socket != "" {
		fmt.Fprintln(notes, "The signer behind the socket has its own wallet and limits: no variable of the client reaches it.")
		return nil
	}
	adviseOnKey(notes, change.SignerEnv, settings)
	if w := wallet.Find(settings); w.Sealed() && !f.dryRun {
		if err := f.tellSealedWallet(w, change, notes); err != nil {
			return err
		}
	}
	if client != clients.ClaudeCode || f.dryRun {
		return nil
	}
	fmt.Fprintln(notes, "\nAdd these to ~/.claude/settings.json to keep its tools away from the signer.\n"+
		"They stop accidents, not a determined shell: that takes a sealed wallet. See docs/security.md.")
	rules, err := clients.DenyRules(privatePaths(change, settings))
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(rules)
	return err
}

// tellSealedWallet has the owner accept the network, since the client's variables do not reach the service.
func (f *setupFlags) tellSealedWallet(w *wallet.Wallet, change *clients.Change, notes io.Writer) error {
	if env := change.SignerEnv; cmp.Or(env[config.EnvPerTx], env[config.EnvDaily], env[config.EnvPolicyFile]) != "" {
		fmt.Fprintf(notes, "A sealed wallet ignores the limits in the client's entry. It goes by those that `%s` shows.\n", w.Config.Command("status"))
	}
	current, err := w.Accepted()
	if err != nil || current.Network == change.Plan.Network {
		return err
	}
	if !f.passphrase.Available() {
		fmt.Fprintf(notes, "The sealed wallet has yet to be told the network. Run `%s=%s %s`.\n", config.EnvNetwork, change.Plan.Network, w.Config.Command("policy accept"))
		return nil
	}
	next := current
	next.Network = change.Plan.Network
	if err := w.Accept(wallet.Proposal{Current: current, Next: next}, f.passphrase); err != nil {
		return fmt.Errorf("the client is set up, but run this again to tell the wallet its network: %w", err)
	}
	return nil
}

func (f *setupFlags) carryOut(change *clients.Change, data, notes io.Writer) error {
	chain := change.Plan.Network
	switch {
	case f.dryRun:
		preview, err := change.Plan.Preview()
		if err != nil {
			return err
		}
		fmt.Fprintf(notes, "Dry run: these entries would go into %s.\n", change.Path)
		_, err = data.Write(preview)
		return err
	case !change.Needed():
		fmt.Fprintf(notes, "%s already has both servers, for %s.\n", change.Path, chain)
		return nil
	}
	backup, err := change.Apply()
	if err != nil {
		return err
	}
	fmt.Fprintf(notes, "Registered both servers in %s, for %s. Restart the client to use them.\n", change.Path, chain)
	if backup != "" {
		fmt.Fprintf(notes, "The earlier file is at %s.\n", backup)
	}
	return nil
}

func adviseOnKey(notes io.Writer, env map[string]string, settings config.Config) {
	if clients.HoldsKey(env) {
		fmt.Fprintf(notes, "The signer's entry has the key itself, which the builder is never given, so there is no vector_pay. Remove it from the entry, run `%s`, and run this again.\n",
			settings.Command("init --restore"))
	}
	given := cmp.Or(env[keys.EnvMnemonicFile], env[keys.EnvMnemonic], env[keys.EnvPrivateKey]) != ""
	switch stored := keystore.Recorded(settings.KeyFile()); {
	case given && stored:
		fmt.Fprintln(notes, "The signer's entry gives a key, and init has stored one. Unless they are the same wallet, the signer will not start: remove one.")
	case !given && !stored:
		fmt.Fprintf(notes, "No wallet is stored yet, and setup never copies a key into a client's file. Run `%s`, with --restore to keep a mnemonic that you have.\n", settings.Command("init"))
	}
}

// privatePaths names a file, not its folder, where the owner chose the place: that
// folder may be the project on which the agent works.
func privatePaths(change *clients.Change, settings config.Config) []string {
	env := change.SignerEnv
	paths := []string{change.Path, filepath.Join(settings.Dir, "**")}
	if env[config.EnvAuditLog] == "" {
		paths = append(paths, filepath.Join(filepath.Dir(settings.AuditLog), "**"))
	}
	for _, name := range []string{config.EnvAuditLog, config.EnvPolicyFile, keys.EnvMnemonicFile} {
		if path := userdir.ExpandHome(env[name]); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
