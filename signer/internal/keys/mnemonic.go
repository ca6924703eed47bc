package keys

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tyler-smith/go-bip39"
)

// Anything but letters separates words. A number before a word is its position.
var numberedWord = regexp.MustCompile(`(?:(\d+)[^\pL\d]*)?([\pL\pM]+)`)

func entropyOf(mnemonic string) ([]byte, error) {
	if err := refuseEnvelope(mnemonic); err != nil {
		return nil, err
	}
	words, err := wordsOf(mnemonic)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]int{12, 15, 18, 21, 24}, len(words)) {
		return nil, fmt.Errorf("has %d words; a mnemonic has 12, 15, 18, 21 or 24, with no title or note", len(words))
	}
	for i, word := range words {
		if _, known := bip39.GetWordIndex(word); !known {
			return nil, fmt.Errorf("word %d is not in the English BIP-39 list: check its spelling", i+1)
		}
	}
	entropy, err := bip39.EntropyFromMnemonic(strings.Join(words, " "))
	if err != nil {
		return nil, errors.New("fails its checksum: a word is wrong or out of order")
	}
	return entropy, nil
}

// wordsOf follows the numbers if every word has one: wallets show their words in
// columns, and a copy reads across them.
func wordsOf(text string) ([]string, error) {
	matches := numberedWord.FindAllStringSubmatch(strings.ToLower(text), -1)
	numbered := !slices.ContainsFunc(matches, func(match []string) bool { return match[1] == "" })
	words := make([]string, len(matches))
	for i, match := range matches {
		if numbered {
			position, _ := strconv.Atoi(match[1]) // one that overflows is out of range too
			if position < 1 || position > len(words) || words[position-1] != "" {
				return nil, fmt.Errorf("has %d words, but they are not numbered from 1 to %[1]d, each number once", len(words))
			}
			i = position - 1
		}
		words[i] = match[2]
	}
	return words, nil
}
