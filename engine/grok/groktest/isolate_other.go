//go:build !linux

package groktest

// isolate does nothing on a system that has no network namespaces.
func isolate() {}
