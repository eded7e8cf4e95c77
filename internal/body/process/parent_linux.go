package process

import "syscall"

// dieWithParent has the kernel kill the child if this program is itself killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
