//go:build !linux

package docfile

func useHugePages([]byte) {}
