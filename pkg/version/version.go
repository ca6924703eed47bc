// Package version names the release that both programs report.
package version

// Number is the release. The Makefile's VERSION overrides it at link time.
var Number = "0.2.0"
