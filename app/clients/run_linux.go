package clients

import "syscall"

// tiedToParent keeps a client from working on after its launcher has been killed.
func tiedToParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
