package keys

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
)

// The types of cardano-cli's payment key files, with the CBOR head of what each holds.
var skeyHeads = map[string][]byte{
	"PaymentSigningKeyShelley_ed25519":               {0x58, ed25519.SeedSize},
	"PaymentExtendedSigningKeyShelley_ed25519_bip32": {0x58, 128}, // the secret, the public key and the chain code
}

// readSecret takes a key in bech32, the text of a .skey file, or that file's path.
func readSecret(given string) ([]byte, error) {
	text := []byte(given)
	if strings.HasSuffix(given, ".skey") {
		var err error
		if text, err = ReadPrivateFile(userdir.ExpandHome(given)); err != nil {
			return nil, err
		}
	}
	if !tx.IsJSON(text) {
		return parseSecret(strings.TrimSpace(string(text)))
	}
	envelope, err := tx.OpenEnvelope(text, "a payment signing key", func(envelopeType string) bool { return skeyHeads[envelopeType] != nil })
	if err != nil {
		return nil, err
	}
	head := skeyHeads[envelope.Type]
	switch secret, found := bytes.CutPrefix(envelope.CBOR, head); {
	case !found || len(secret) != int(head[1]):
		return nil, fmt.Errorf("is a file of type %s, but its key has the wrong length", envelope.Type)
	case len(secret) == ed25519.SeedSize:
		return expandSeed(secret), nil
	default:
		return secret[:64], nil
	}
}

// refuseEnvelope names a cardano-cli file that was given as a mnemonic.
func refuseEnvelope(mnemonic string) error {
	envelope, _ := tx.OpenEnvelope([]byte(mnemonic), "", func(string) bool { return true }) // anything else has no type
	if envelope.Type == "" {
		return nil
	}
	return fmt.Errorf("is a cardano-cli file of type %s, not a mnemonic. The path of a payment key's .skey file goes in %s", envelope.Type, EnvPrivateKey)
}
