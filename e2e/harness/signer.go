package harness

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tyler-smith/go-bip39"
)

// Signer is a client of a vector-signer with a throwaway key and a fresh log.
type Signer struct {
	*Client
	Address string
	Home    string
	Env     []string
}

// StartSigner serves a devnet signer over stdio; env adds to its environment.
func StartSigner(t T, env ...string) Signer {
	t.Helper()
	s := Signer{Home: t.TempDir()}
	mnemonicFile := filepath.Join(s.Home, "mnemonic")
	Check(t, os.WriteFile(mnemonicFile, []byte(NewMnemonic(t)), 0o600))
	s.Env = append([]string{"VECTOR_NETWORK=devnet", "VECTOR_SIGNER_MNEMONIC_FILE=" + mnemonicFile}, env...)
	s.Client = ConnectStdio(t, Command(s.Home, s.Env, Binary(t, "vector-signer")))
	s.Address = s.OK("vector_signer_get_address", nil).Get("address").String()
	return s
}

// NewMnemonic makes a throwaway wallet's words.
func NewMnemonic(t T) string {
	t.Helper()
	entropy, err := bip39.NewEntropy(256)
	Check(t, err)
	mnemonic, err := bip39.NewMnemonic(entropy)
	Check(t, err)
	return mnemonic
}

// Owner prepares one of the owner's commands, on the same key and log.
func (s Signer) Owner(args ...string) *exec.Cmd {
	return Command(s.Home, s.Env, Binary(s.t, "vector-signer"), args...)
}

// Approve has the signer hold a build, and its owner approve it.
func (s Signer) Approve(built Result) {
	s.t.Helper()
	s.Refused("vector_signer_sign", HandOff(built))
	if output, err := s.Owner("approve", "--yes", built.Get("txHash").String()).CombinedOutput(); err != nil {
		s.t.Fatalf("approve: %v\n%s", err, output)
	}
}
