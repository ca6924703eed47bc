//go:build !linux

package keystore

func inDesktopSession() error { return nil }

func connected(ask func() (string, error)) (string, error) { return ask() }
