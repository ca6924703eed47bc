//go:build !linux && !darwin

package confine

import "runtime"

// Apply restricts nothing on this system, and says so.
func Apply(Access) (Report, error) {
	none := Barrier{Detail: "not implemented on " + runtime.GOOS}
	return Report{Sockets: none, Programs: none, Files: none}, nil
}
