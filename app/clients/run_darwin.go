package clients

import "syscall"

// tiedToParent asks for nothing, since macOS has no way to end a child with its parent.
func tiedToParent() *syscall.SysProcAttr { return nil }
