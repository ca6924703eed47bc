// Package untrusted makes strangers' text safe to show to a model or an owner:
// bounded, on one line, and unable to forge a label, a row or a fence.
package untrusted

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean keeps at most maxRunes characters, marking a cut with an ellipsis.
// Line breaks become spaces; control and invisible characters and invalid bytes
// become U+FFFD, so that a disguised name never equals the one it imitates.
// Use it for structured results, where JSON does the quoting.
func Clean(s string, maxRunes int) string {
	var b strings.Builder
	b.Grow(min(len(s), maxRunes+len("…")))
	for _, r := range s {
		if maxRunes--; maxRunes < 0 {
			b.WriteRune('…')
			break
		}
		switch {
		case unicode.IsSpace(r):
			r = ' '
		case !isVisible(r):
			r = utf8.RuneError
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Quote is Clean within double quotes, with quotes and Markdown escaped. Use it
// for text results and terminals.
func Quote(s string, maxRunes int) string {
	return `"` + markup.Replace(Clean(s, maxRunes)) + `"`
}

// IsPlain reports whether Clean would leave every character of s as it is.
func IsPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isVisible(r) })
}

var markup = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", `*`, `\*`, `<`, `\<`, `](`, `]\(`)

// Escapes is how many bytes Quote adds to the strings in some JSON, beyond JSON's own.
func Escapes(json []byte) int {
	return bytes.Count(json, []byte("`")) + bytes.Count(json, []byte("*")) + bytes.Count(json, []byte("<")) + bytes.Count(json, []byte("]("))
}

const brailleBlank = '\u2800'

func isVisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != 0x7f
	}
	return unicode.IsPrint(r) && r != utf8.RuneError && r != brailleBlank &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
