//go:build !linux && !darwin && !windows

package confine

import (
	"errors"
)

// HideMemory has no means on this system.
func HideMemory() error { return errors.ErrUnsupported }
