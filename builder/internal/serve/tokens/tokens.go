// Package tokens knows which bearer tokens open the builder. It keeps only their
// SHA-256 digests, and no error of its own quotes an entry.
package tokens

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
)

type digest [sha256.Size]byte

// Token is one way in. Tokens with the same label share their limits.
type Token struct {
	label  string
	digest digest
}

func newToken(label string, sum digest) Token {
	if label == "" {
		label = "client-" + hex.EncodeToString(sum[:4])
	}
	return Token{label: label, digest: sum}
}

// Generate makes a secret, and the line of a token file that admits it.
func Generate(label string) (secret, line string, err error) {
	if label == "" || strings.ContainsAny(label, ":#") || strings.ContainsFunc(label, unicode.IsSpace) {
		return "", "", errors.New("a label is one word, without a colon or a #")
	}
	secret = rand.Text()
	return secret, fmt.Sprintf("%s:%x", label, sha256.Sum256([]byte(secret))), nil
}

// ParseList reads entries of the form "token" or "label:token".
func ParseList(entries []string) ([]Token, error) {
	var list []Token
	for i, entry := range entries {
		label, secret := splitLabel(entry)
		token := newToken(label, sha256.Sum256([]byte(secret)))
		switch {
		case secret == "":
			return nil, fmt.Errorf("entry %d has an empty token", i+1)
		case strings.ContainsFunc(secret, unicode.IsSpace):
			return nil, fmt.Errorf("entry %d has whitespace inside its token: separate tokens with commas", i+1)
		case slices.ContainsFunc(list, func(t Token) bool { return t.digest == token.digest }):
			return nil, fmt.Errorf("entry %d is a duplicate of an earlier token", i+1)
		}
		list = append(list, token)
	}
	return list, nil
}

func splitLabel(entry string) (label, value string) {
	label, value, labelled := strings.Cut(entry, ":")
	if !labelled {
		return "", strings.TrimSpace(entry)
	}
	return strings.TrimSpace(label), strings.TrimSpace(value)
}

// Set is every token in force. The zero Set asks for none.
type Set struct {
	Fixed []Token
	File  *File
}

// Load reads the tokens that the settings name. The error has a line for each malformed setting.
func Load(access config.Access) (set Set, err error) {
	if set.Fixed, err = ParseList(access.Tokens); err != nil {
		err = fmt.Errorf("MCP_AUTH_TOKENS: %w", err)
	}
	if access.TokensFile != "" {
		var fileErr error
		if set.File, fileErr = OpenFile(access.TokensFile); fileErr != nil {
			err = errors.Join(err, fmt.Errorf("MCP_AUTH_TOKENS_FILE: %w", fileErr))
		}
	}
	return set, err
}

// Open reports whether callers need no token. An empty file admits nobody.
func (s Set) Open() bool { return len(s.Fixed) == 0 && s.File == nil }

// Label finds the token with the given secret, in a time that does not depend on
// how much of it is right.
func (s Set) Label(secret string) (label string, found bool) {
	sum := sha256.Sum256([]byte(secret))
	for _, list := range [][]Token{s.File.tokens(), s.Fixed} {
		for _, token := range list {
			if subtle.ConstantTimeCompare(sum[:], token.digest[:]) == 1 {
				label, found = token.label, true
			}
		}
	}
	return label, found && secret != ""
}
