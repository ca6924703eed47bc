package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/remote"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
	"github.com/vectormcp/vector-mcp/signer/internal/clients"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

func (f *setupFlags) plan(client clients.Client, settings config.Config) (plan clients.Plan, err error) {
	plan = clients.Plan{Client: client, Network: settings.Network, Profile: settings.Profile, Local: f.local}
	if f.network != "" {
		named, known := network.ByName(f.network)
		if !known {
			return plan, fault.Invalid("--network", "must be testnet, mainnet or devnet.")
		}
		plan.Network = named.Name
	}
	if f.remote != "" {
		plan.Token = strings.TrimSpace(os.Getenv(remote.TokenVariable))
		url, err := remote.URL(f.remote, plan.Token)
		if err != nil {
			return plan, fault.Invalid("--remote", "%v.", err)
		}
		plan.Remote = url.String()
	}
	// The owner's own commands must find the same journal of payments.
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		plan.BuilderEnv = map[string]string{"XDG_STATE_HOME": state}
	}
	switch {
	case f.socket != "" && plan.Profile != "":
		return plan, fault.Invalid("--profile", "cannot go with --socket: give it to `vector-signer serve` instead.")
	case f.socket != "":
		plan.Socket, err = filepath.Abs(f.socket)
	default:
		plan.SignerEnv, err = inheritedSettings()
	}
	if err != nil {
		return plan, err
	}
	if plan.Signer, err = os.Executable(); err != nil {
		return plan, err
	}
	plan.Builder, err = findBuilder(filepath.Dir(plan.Signer))
	return plan, err
}

// inheritedSettings are the variables of the owner's shell that a client would
// not pass on. Without them its signer would use another key, policy or log than
// the owner's commands do. None is secret.
func inheritedSettings() (map[string]string, error) {
	env := map[string]string{}
	for _, name := range []string{config.EnvPerTx, config.EnvDaily, keys.EnvAccountIndex, keys.EnvAddress} {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	for _, name := range []string{keys.EnvMnemonicFile, config.EnvPolicyFile, config.EnvAuditLog, "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			path, err := filepath.Abs(userdir.ExpandHome(value))
			if err != nil {
				return nil, err
			}
			env[name] = path
		}
	}
	if path, set := env[keys.EnvMnemonicFile]; set {
		// The words themselves may have been put in the variable by mistake.
		if _, err := keys.ReadPrivateFile(path); err != nil {
			return nil, config.Errorf("%s: %v.", keys.EnvMnemonicFile, err)
		}
	}
	return env, nil
}

func findBuilder(beside string) (string, error) {
	for _, candidate := range []string{filepath.Join(beside, clients.BuilderProgram), clients.BuilderProgram} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither in %s nor on the PATH; install it there", clients.BuilderProgram, beside)
}
