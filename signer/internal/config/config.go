// Package config reads the signer's settings, other than its key, and says where
// its files are.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
)

// The variables.
const (
	EnvAuditLog   = "VECTOR_SIGNER_AUDIT_LOG_PATH"
	EnvPolicyFile = "VECTOR_SIGNER_POLICY_FILE"
	EnvPerTx      = "VECTOR_SIGNER_SPEND_LIMIT_PER_TX"
	EnvDaily      = "VECTOR_SIGNER_SPEND_LIMIT_DAILY"
	EnvNetwork    = "VECTOR_NETWORK"
)

const (
	program    = "vector-signer"
	socketName = "service.sock"
)

// Bad is the code of a failure that the owner must mend.
const Bad fault.Code = "bad_configuration"

// Errorf makes a failure with the code Bad.
func Errorf(format string, args ...any) error { return fault.New(Bad, format, args...) }

// Config is the settings of one process. Paths are absolute. Once started, the
// signer reads only the directory of PolicyFile and writes only that of AuditLog.
type Config struct {
	// Profile is empty for the user's main wallet.
	Profile string
	// Dir is the profile's configuration directory.
	Dir string
	// Socket is where a sealed wallet's service listens.
	Socket     string
	PolicyFile string
	// PolicyNamed means that the owner chose PolicyFile, which must then exist.
	PolicyNamed bool
	AuditLog    string
	// AuditNamed means that the owner chose AuditLog.
	AuditNamed bool
	// AuditBound means that a wallet is bound to AuditLog, which has therefore been made.
	AuditBound bool
	// PerTx and Daily are nil unless their variables are set.
	PerTx, Daily *amount.Lovelace
	// Network is empty unless its variable is set.
	Network string
	// OwnerPrefix is what the owner must type before a command for it to reach this
	// wallet: their shell does not have the MCP client's variables.
	OwnerPrefix string
}

// Taken literally, such a path would lead somewhere else from each working directory.
var unexpanded = regexp.MustCompile(`\$[A-Za-z_{(]|%[A-Za-z_]\w*%|^~($|[^/])`)

const profilesDir = "profiles"

// A profile's name is a folder's on every system, and part of a socket's short path.
var profileName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`)

// Load reads the environment for a profile, or for none. It touches none of the signer's files.
func Load(profile string) (c Config, err error) {
	for _, name := range []string{EnvAuditLog, EnvPolicyFile} {
		if unexpanded.MatchString(strings.TrimSpace(os.Getenv(name))) {
			return c, Errorf("%s has a variable or a ~ that no shell has expanded. Write the whole path, or start it with ~/.", name)
		}
	}
	configDir, stateDir := userdir.Config(program), userdir.State(program)
	if profile != "" {
		if c.Profile = strings.ToLower(strings.TrimSpace(profile)); !profileName.MatchString(c.Profile) {
			return c, fault.Invalid("--profile", "must be 1 to 32 letters, digits, - or _, and start with a letter or a digit.")
		}
		configDir, stateDir = filepath.Join(configDir, profilesDir, c.Profile), filepath.Join(stateDir, profilesDir, c.Profile)
	}
	c.Dir, c.PolicyNamed = configDir, path(EnvPolicyFile) != ""
	c.PolicyFile = cmp.Or(path(EnvPolicyFile), filepath.Join(configDir, "policy.toml"))
	c.Socket = filepath.Join(configDir, socketName)
	if runtime.GOOS == "windows" {
		// Programs that Claude Desktop starts are reported not to reach a socket in AppData.
		c.Socket = filepath.Join(stateDir, socketName)
	}
	usualLog := filepath.Join(stateDir, "audit.db")
	c.AuditLog, c.AuditNamed = cmp.Or(path(EnvAuditLog), usualLog), path(EnvAuditLog) != ""
	if !filepath.IsAbs(c.AuditLog) {
		return c, Errorf("there is no home directory for the audit log. Set HOME or %s.", EnvAuditLog)
	}
	if moved := os.Getenv("XDG_CONFIG_HOME"); moved != "" && strings.HasPrefix(c.Dir, moved) {
		c.OwnerPrefix = "XDG_CONFIG_HOME=" + ShellQuote(moved) + " "
	}
	if c.AuditNamed {
		c.OwnerPrefix += LogAssignment(c.AuditLog) + " "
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
func (c Config) Command(arguments string) string {
	if c.Profile != "" {
		arguments += " --profile " + c.Profile
	}
	return c.OwnerPrefix + program + " " + arguments
}

// OtherProfiles is a sentence to end a message with, for an owner who may have left out
// or mistyped --profile. It is empty if there are no others.
func (c Config) OtherProfiles() string {
	entries, _ := os.ReadDir(filepath.Join(userdir.Config(program), profilesDir)) // most users have none
	var flags []string
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name != c.Profile && profileName.MatchString(name) {
			flags = append(flags, "--profile "+name)
		}
	}
	if flags == nil {
		return ""
	}
	return " For another wallet, give " + strings.Join(flags, " or ") + "."
}

// KeyFile is where init records the wallet.
func (c Config) KeyFile() string { return filepath.Join(c.Dir, "key.json") }

// LogAssignment is what goes before a command for it to use the log at path.
func LogAssignment(path string) string {
	if runtime.GOOS == "windows" { // PowerShell
		return "$env:" + EnvAuditLog + "='" + strings.ReplaceAll(path, "'", "''") + "';"
	}
	return EnvAuditLog + "=" + ShellQuote(path)
}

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

func path(variable string) string {
	text := strings.TrimSpace(os.Getenv(variable))
	if absolute, err := filepath.Abs(userdir.ExpandHome(text)); text != "" && err == nil {
		return absolute
	}
	return text
}

var shellSafe = regexp.MustCompile(`^[\w./:@%+-]+$`)

// ShellQuote makes text one word of a POSIX shell command.
func ShellQuote(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
