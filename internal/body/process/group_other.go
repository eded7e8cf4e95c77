//go:build !unix

package process

import "os/exec"

func isolate(*exec.Cmd) {}

func terminateGroup(cmd *exec.Cmd) error { return KillGroup(cmd) }

// KillGroup kills a command from [Command]. Without process groups, its children are out of reach.
func KillGroup(cmd *exec.Cmd) error {
	if cmd.Process == nil {
		return nil
	}
	return cmd.Process.Kill()
}
