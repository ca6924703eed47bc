//go:build !unix

package audit

import "os"

func abandon(file *os.File) { file.Close() }
