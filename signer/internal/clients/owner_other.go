//go:build !unix

package clients

import "os"

// takeOwner has nothing to do where a file inherits its folder's access list.
func takeOwner(*os.File, string) error { return nil }
