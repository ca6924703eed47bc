// Package config reads the signer's settings, other than its key, and says where
// its files are.
package config

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// The variables.
const (
	EnvAuditLog   = "VECTOR_SIGNER_AUDIT_LOG_PATH"
	EnvPolicyFile = "VECTOR_SIGNER_POLICY_FILE"
	EnvPerTx      = "VECTOR_SIGNER_SPEND_LIMIT_PER_TX"
	EnvDaily      = "VECTOR_SIGNER_SPEND_LIMIT_DAILY"
	EnvNetwork    = "VECTOR_NETWORK"
)

// MarkerExtension ends the name of each AuditMarker.
const MarkerExtension = ".marker"

// Bad is the code of a failure that the owner must mend.
const Bad fault.Code = "bad_configuration"

// Errorf makes a failure with the code Bad.
func Errorf(format string, args ...any) error { return fault.New(Bad, format, args...) }

// Config is the settings of one process. Paths are absolute. Once started, the
// signer reads only the directory of PolicyFile and writes only that of AuditLog.
type Config struct {
	// Dir is the user's configuration directory for the signer.
	Dir        string
	PolicyFile string
	// PolicyNamed means that the owner chose PolicyFile, which must then exist.
	PolicyNamed bool
	AuditLog    string
	// AuditNamed means that the owner chose AuditLog.
	AuditNamed bool
	// AuditPinned means that they chose it by a path that no working directory changes.
	AuditPinned bool
	// AuditMarker, if set, is a file away from the log that shows it has been made.
	AuditMarker string
	// PerTx and Daily are nil unless their variables are set.
	PerTx, Daily *amount.Lovelace
	// Network is empty unless its variable is set.
	Network string
	// OwnerPrefix is what the owner must type before a command for it to reach this
	// log: their shell does not have the MCP client's variables.
	OwnerPrefix string
}

// Taken literally, such a path would lead somewhere else from each working directory.
var unexpanded = regexp.MustCompile(`\$[A-Za-z_{(]|%[A-Za-z_]\w*%|^~($|[^/])`)

// Load reads the environment. It touches none of the signer's files.
func Load() (c Config, err error) {
	for _, name := range []string{EnvAuditLog, EnvPolicyFile} {
		if unexpanded.MatchString(strings.TrimSpace(os.Getenv(name))) {
			return c, Errorf("%s has a variable or a ~ that no shell has expanded. Write the whole path, or start it with ~/.", name)
		}
	}
	configDir, stateDir := directories()
	c.Dir, c.PolicyNamed = configDir, path(EnvPolicyFile) != ""
	c.PolicyFile = cmp.Or(path(EnvPolicyFile), filepath.Join(configDir, "policy.toml"))
	usualLog := filepath.Join(stateDir, "audit.db")
	c.AuditLog, c.AuditNamed = cmp.Or(path(EnvAuditLog), usualLog), path(EnvAuditLog) != ""
	c.AuditPinned = filepath.IsAbs(ExpandHome(strings.TrimSpace(os.Getenv(EnvAuditLog))))
	if !filepath.IsAbs(c.AuditLog) {
		return c, Errorf("there is no home directory for the audit log. Set HOME or %s.", EnvAuditLog)
	}
	marker := "audit"
	if c.AuditLog != usualLog {
		marker += "-" + cardano.Sum28([]byte(c.AuditLog)).String()[:16]
	}
	if filepath.IsAbs(configDir) {
		c.AuditMarker = filepath.Join(configDir, marker+MarkerExtension)
	}
	if c.AuditNamed || os.Getenv("XDG_STATE_HOME") != "" {
		c.OwnerPrefix = LogAssignment(c.AuditLog) + " "
	}
	if name := strings.TrimSpace(os.Getenv(EnvNetwork)); name != "" {
		named, known := network.ByName(name)
		if !known {
			return c, Errorf("%s must be testnet, mainnet or devnet.", EnvNetwork)
		}
		c.Network = named.Name
	}
	if c.PerTx, err = limit(EnvPerTx); err != nil {
		return c, err
	}
	c.Daily, err = limit(EnvDaily)
	return c, err
}

// Deployments lists the contracts whose records the signer recognises.
func Deployments(networkName string) []network.Deployment {
	known := []network.Deployment{network.Testnet.Deployment, network.Mainnet.Deployment}
	if networkName == network.DevnetName {
		known = append(known, network.Devnet.Deployment)
	}
	return known
}

// Command gives a command line for the owner to run.
func (c Config) Command(arguments string) string { return c.OwnerPrefix + "vector-signer " + arguments }

// LogAssignment is what goes before a command for it to use the log at path.
func LogAssignment(path string) string { return EnvAuditLog + "=" + ShellQuote(path) }

// limit takes an empty value as zero, so that a variable that failed to expand
// does not become the default limit.
func limit(name string) (*amount.Lovelace, error) {
	text, set := os.LookupEnv(name)
	if !set {
		return nil, nil
	}
	var lovelace amount.Lovelace
	if text = cmp.Or(strings.TrimSpace(text), "0"); strings.Contains(text, ".") || lovelace.UnmarshalText([]byte(text)) != nil {
		return nil, Errorf("%s must be a whole number of lovelace, such as 100000000 for 100 AP3X.", name)
	}
	return &lovelace, nil
}

func directories() (configDir, stateDir string) {
	const name = "vector-signer"
	base, err := os.UserConfigDir()
	if err != nil {
		base = filepath.Join(home(), ".config")
	}
	configDir = filepath.Join(base, name)
	switch xdg := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(xdg):
		return configDir, filepath.Join(xdg, name)
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		return configDir, filepath.Join(configDir, "state")
	default:
		return configDir, filepath.Join(home(), ".local", "state", name)
	}
}

// home does not depend on HOME alone: a client that strips the environment must
// not strip the owner's policy with it.
func home() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	if current, err := user.Current(); err == nil {
		return current.HomeDir
	}
	return ""
}

func path(variable string) string {
	text := strings.TrimSpace(os.Getenv(variable))
	if absolute, err := filepath.Abs(ExpandHome(text)); text != "" && err == nil {
		return absolute
	}
	return text
}

// ExpandHome resolves a leading ~, which no shell has seen in a client's settings.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(home(), rest)
	}
	return path
}

var shellSafe = regexp.MustCompile(`^[\w./:@%+-]+$`)

// ShellQuote makes text one word of a POSIX shell command.
func ShellQuote(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
