package process

import "syscall"

// dieWithParent covers the case in which this program is itself killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
