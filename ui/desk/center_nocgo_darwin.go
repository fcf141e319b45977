//go:build !cgo

package desk

// notifyAsApp cannot reach Notification Center without cgo.
func notifyAsApp(string, string) bool { return false }
