// Package textfile reads small files as people's editors save them.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// With a bare CR or one of Unicode's line ends left in, a comment would swallow the lines after it.
var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Read returns a file's text. It is UTF-8 unless a byte order mark says otherwise,
// and its lines end in "\n" or "\r\n".
func Read(path string, maxBytes int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadFrom(file, path, maxBytes)
}

// ReadFrom is Read for a file that is already open, and is called name in errors.
func ReadFrom(file io.Reader, name string, maxBytes int64) (string, error) {
	text, err := io.ReadAll(io.LimitReader(Decode(file), maxBytes+1))
	if int64(len(text)) > maxBytes {
		return "", fmt.Errorf("%s is too large: the most is %d bytes", name, maxBytes)
	}
	return lineEnds.Replace(string(text)), err
}

// Decode gives a stream's text as UTF-8, following any byte order mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
