//go:build !unix

package audit

import "os"

func abandon(file *os.File) { file.Close() }

func syncDirectory(string) error { return nil }
