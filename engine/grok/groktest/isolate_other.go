//go:build !linux

package groktest

// isolate does nothing on a system that has no network namespaces.
func isolate() {}

// MemoryDisk needs Linux.
func MemoryDisk(interface{ Cleanup(func()) }, string, int) bool { return false }
