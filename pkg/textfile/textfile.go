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

// With a bare CR left in, a comment would swallow the lines after it.
var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// Read returns a file's text. It is UTF-8 unless a byte order mark says otherwise,
// and its lines end in "\n" or "\r\n".
func Read(path string, maxBytes int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if int64(len(text)) > maxBytes {
		return "", fmt.Errorf("%s is too large: the most is %d bytes", path, maxBytes)
	}
	return lineEnds.Replace(string(text)), err
}
