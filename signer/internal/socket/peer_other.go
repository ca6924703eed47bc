//go:build !linux && !darwin

package socket

// peerUser is nil where the system does not say who is connected.
var peerUser func(fd int) (int, error)
