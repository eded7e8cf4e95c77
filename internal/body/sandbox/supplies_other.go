//go:build !linux

package sandbox

// supplies has nothing to watch where no sandbox can start.
func supplies(string) []supply { return nil }
