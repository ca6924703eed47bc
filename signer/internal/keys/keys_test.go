package keys_test

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

type vector struct {
	Mnemonic   string `json:"mnemonic"`
	Account    int    `json:"account"`
	Base       string `json:"baseAddress"`
	Enterprise string `json:"enterpriseAddress"`
	PublicKey  string `json:"paymentPublicKey"`
	SigningKey string `json:"paymentSigningKey"`
	Signature  string `json:"signature"`
}

type vectors struct {
	Message     cardano.Hash32 `json:"message"`
	Derivations []vector       `json:"derivations"`
	PlainKeys   []vector       `json:"plainKeys"`
}

func readVectors(t *testing.T) (all vectors) {
	file, err := os.ReadFile("testdata/key-vectors.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(file, &all))
	return all
}

type env map[string]string

func load(t *testing.T, set env) (*keys.Key, error) {
	for _, name := range []string{keys.EnvPrivateKey, keys.EnvAddress, keys.EnvMnemonic, keys.EnvMnemonicFile, keys.EnvAccountIndex} {
		t.Setenv(name, set[name])
	}
	return keys.FromEnvironment()
}

func file(t *testing.T, content string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "words")
	require.NoError(t, os.WriteFile(path, []byte(content), mode))
	require.NoError(t, os.Chmod(path, mode))
	return path
}

func TestVectors(t *testing.T) {
	all := readVectors(t)
	check := func(v vector, address string, set env) {
		key, err := load(t, set)
		require.NoError(t, err)
		assert.Equal(t, address, key.Address().String())
		assert.Equal(t, v.PublicKey+v.Signature, key.Sign(all.Message).String())
	}
	require.Len(t, all.Derivations, 15)
	for _, v := range all.Derivations {
		check(v, v.Base, env{keys.EnvMnemonic: v.Mnemonic, keys.EnvAccountIndex: strconv.Itoa(v.Account)})
		check(v, v.Base, env{keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.Base})
	}
	for _, v := range append(all.PlainKeys, all.Derivations...) {
		check(v, v.Enterprise, env{keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.Enterprise})
	}
}

func TestCoSigningKeysNeedAnAccountAndAnExactName(t *testing.T) {
	v := readVectors(t).Derivations[0]
	key, err := load(t, env{keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.Base})
	require.NoError(t, err)
	_, err = key.Named(cardano.Must[keys.Name](" Shared-12"))
	require.ErrorContains(t, err, "shared-12 is derived from a mnemonic")
	for _, name := range []string{"", "shared", "-1", "wallet-1", "stake-0", "party-1000000", "party--1"} {
		require.ErrorContains(t, new(keys.Name).UnmarshalText([]byte(name)), "must be wallet", name)
	}
}

func TestAMnemonicFileAsPeopleSaveIt(t *testing.T) {
	v := readVectors(t).Derivations[0]
	words := strings.Fields(v.Mnemonic)
	var numbered, columns string
	for i, word := range words {
		numbered += fmt.Sprintf("%d. %s\r\n", i+1, word)
		if i < 6 {
			columns += fmt.Sprintf("%d) %s\t%d) %s\n", i+1, word, i+7, words[i+6])
		}
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(v.Mnemonic)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.Join(words, "\r\n") + "\r\n",
		"capitals":     strings.ToUpper(v.Mnemonic),
		"commas":       `"` + strings.Join(words, ",\u00a0") + `"`,
		"numbered":     numbered,
		"columns":      columns,
		"UTF-16":       utf16,
	} {
		key, err := load(t, env{keys.EnvMnemonicFile: file(t, content, 0o600)})
		require.NoError(t, err, name)
		assert.Equal(t, v.Base, key.Address().String(), name)
	}
}

func TestABadSourceIsNamedWithItsFixAndNoSecret(t *testing.T) {
	all := readVectors(t)
	v, other := all.Derivations[0], all.Derivations[1]
	swapped := strings.Replace(v.Mnemonic, "giraffe tuna", "tuna giraffe", 1)
	for cause, set := range map[string]env{
		"no key is configured":     {},
		"Unset all but one":        {keys.EnvMnemonic: v.Mnemonic, keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.Base},
		"does not match":           {keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: other.Base},
		"needs " + keys.EnvAddress: {keys.EnvPrivateKey: v.SigningKey},
		"copy the key again":       {keys.EnvPrivateKey: v.SigningKey[:60], keys.EnvAddress: v.Base},
		"well-formed address":      {keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.SigningKey},
		"has no accounts":          {keys.EnvPrivateKey: v.SigningKey, keys.EnvAddress: v.Base, keys.EnvAccountIndex: "1"},
		"which is not":             {keys.EnvMnemonic: v.Mnemonic, keys.EnvAddress: other.Base},
		"whole number":             {keys.EnvMnemonic: v.Mnemonic, keys.EnvAccountIndex: "2147483648"},
		"word 3 is not":            {keys.EnvMnemonic: strings.Replace(v.Mnemonic, "enlist", "enlistt", 1)},
		"fails its checksum":       {keys.EnvMnemonic: swapped},
		"has 13 words":             {keys.EnvMnemonic: "seed: " + v.Mnemonic},
		"chmod 600":                {keys.EnvMnemonicFile: file(t, v.Mnemonic, 0o640)},
		"cannot open":              {keys.EnvMnemonicFile: v.Mnemonic},
		"too large":                {keys.EnvMnemonicFile: file(t, strings.Repeat("tuna ", 20_000), 0o600)},
	} {
		_, err := load(t, set)
		require.ErrorContains(t, err, cause)
		assert.Equal(t, config.Bad, fault.CodeOf(err))
		for _, secret := range []string{"giraffe", "tuna", "enlist", v.SigningKey[12:30]} {
			assert.NotContains(t, err.Error(), secret)
		}
	}
}
