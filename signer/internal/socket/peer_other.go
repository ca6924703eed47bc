//go:build !linux && !darwin && !windows

package socket

import (
	"errors"
	"syscall"
)

const errRefused = syscall.ECONNREFUSED

func peerOf(uintptr) (Peer, error) { return Peer{}, errors.ErrUnsupported }
