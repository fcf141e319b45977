//go:build cgo && desktop

package window

// leaveAtLogout has nothing to do, because the window ends with its display.
func leaveAtLogout() {}
