//go:build !linux && !windows

package privatefile

import (
	"os"
)

// Unnamed makes a file that ends with this process. It has a name for an instant only.
func Unnamed() (*os.File, error) {
	file, err := os.CreateTemp("", DraftPrefix)
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
