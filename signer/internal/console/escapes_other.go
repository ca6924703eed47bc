//go:build !windows

package console

import "os"

// UseEscapes makes a terminal obey escape sequences, as it does here from the start.
func UseEscapes(*os.File) error { return nil }
