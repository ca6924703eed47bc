package keys

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tyler-smith/go-bip39"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

var secretKey = regexp.MustCompile(`(sk|prv)1[02-9ac-hj-np-z]{40}|signingkey[^}]*cborhex`)

// RefuseMisplaced fails if a secret is among a command's arguments or in a variable that
// takes none. From there it would reach messages, file names and the agent.
func RefuseMisplaced(args []string) error {
	// Typed without quotes, each word is an argument of its own.
	unquoted := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.Contains(arg, " ") })
	if slices.ContainsFunc(args, holdsSecret) || holdsSecret(strings.Join(unquoted, " ")) {
		return fault.New(fault.InvalidArgument, "the command line seems to hold a mnemonic or a private key. Remove it from your shell's history: "+
			"no argument and no flag takes a mnemonic. `vector-signer init --restore` asks for one.")
	}
	for _, name := range []string{
		config.EnvAuditLog, config.EnvPolicyFile, config.EnvPerTx, config.EnvDaily, config.EnvNetwork,
		EnvAddress, EnvAccountIndex, EnvMnemonicFile, "XDG_CONFIG_HOME", "XDG_STATE_HOME",
	} {
		if holdsSecret(os.Getenv(name)) {
			return config.Errorf("%s seems to hold a mnemonic or a private key. Those go only in %s or %s.", name, EnvMnemonic, EnvPrivateKey)
		}
	}
	return nil
}

// holdsSecret takes 11 listed words in a run of 12 for a mnemonic, since one with a
// word mistyped is as good as whole. Prose has too many words that are not listed.
func holdsSecret(text string) bool {
	const run, least = 12, 11
	text = strings.ToLower(text)
	var listed []int
	for i, match := range numberedWord.FindAllStringSubmatch(text, -1) {
		if _, known := bip39.GetWordIndex(match[2]); known {
			if listed = append(listed, i); len(listed) >= least && i-listed[len(listed)-least] < run {
				return true
			}
		}
	}
	return secretKey.MatchString(text)
}
