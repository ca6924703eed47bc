// Package wallet finds a wallet's key, policy and log, and opens them for a command.
package wallet

import (
	"log/slog"
	"os"
	"path/filepath"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/jsonlog"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// OpenSigner loads the settings and the key, and checks the policy. It does not
// touch the log.
func OpenSigner() (*signing.Signer, error) {
	c, err := config.Load()
	if err != nil {
		return nil, err
	}
	key, err := LoadKey(c)
	if err != nil {
		return nil, err
	}
	signer := signing.NewSigner(signing.WalletState{Config: c, Policy: policy.NewSource(c), Log: audit.New(c, jsonlog.Records)}, key)
	_, err = signer.Policy.Current()
	return signer, err
}

// OpenConfined is OpenSigner for a command that goes on to use the log. Nothing
// else can be opened afterwards.
func OpenConfined() (*signing.Signer, confine.Report, error) {
	signer, err := OpenSigner()
	if err != nil {
		return nil, confine.Report{}, err
	}
	if err := signer.Prepare(); err != nil {
		return nil, confine.Report{}, err
	}
	noteOthers(signer.Log)
	report, err := Confine(signer.WalletState)
	return signer, report, err
}

// ReadyToServe prepares the log and confines the process. A bad log stops signing
// but not the server: clients hide the last words of a server that exits, whereas
// a tool's answer reaches the owner.
func ReadyToServe(signer *signing.Signer) error {
	if err := signer.Prepare(); err != nil {
		slog.Error("signing is stopped", "error", err)
	}
	report, err := Confine(signer.WalletState)
	if err == nil {
		slog.Info("ready", "address", signer.Address, "log", signer.Log.Path(), "confinement", report)
	}
	return err
}

// Confine leaves open only the directories of the state's policy and log.
func Confine(state *signing.WalletState) (confine.Report, error) {
	policyFile, logDir := state.Config.PolicyFile, filepath.Dir(state.Log.Path())
	// A directory made later could not be read, nor a policy written in it.
	_ = os.MkdirAll(filepath.Dir(policyFile), 0o700)
	access := confine.Access{Read: []string{filepath.Dir(policyFile)}}
	if target, err := filepath.EvalSymlinks(policyFile); err == nil {
		access.Read = append(access.Read, filepath.Dir(target))
	}
	if info, err := os.Stat(logDir); err == nil && info.IsDir() {
		access.Write = []string{logDir}
	}
	return confine.Apply(access)
}

// FindLog is for the commands that need neither the key nor the policy, and so work
// when either is broken. A path with no log is an error, since a command would seem
// to succeed on a new one. With mayBeFirst, the user's very first log is let through.
func FindLog(mayBeFirst bool) (config.Config, *audit.Log, error) {
	c, err := config.Load()
	if err != nil {
		return c, nil, err
	}
	log := audit.New(c, jsonlog.Records)
	if alone := !noteOthers(log); log.Unused() && (!mayBeFirst || !alone || c.AuditNamed) {
		err = fault.New(audit.Unavailable, "there is no audit log at %s, so nothing was done. Check %s. A signer makes its log when it first starts, as does `%s`.",
			log.Path(), config.EnvAuditLog, c.Command("status"))
	}
	return c, log, err
}

func OpenLog(mayBeFirst bool) (*audit.Log, error) {
	_, log, err := FindLog(mayBeFirst)
	if err != nil {
		return nil, err
	}
	return log, log.Prepare()
}

// noteOthers is there because the agent's client may name a log that the owner's
// shell does not, and a pause would miss it.
func noteOthers(log *audit.Log) (found bool) {
	others := log.Others()
	for _, other := range others {
		console.Tell("Note: this does not reach signers that use %s. For those, put %s before the command.", other, config.LogAssignment(other))
	}
	return len(others) > 0
}
