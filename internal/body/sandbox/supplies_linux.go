package sandbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

func supplies(scratch string) []supply {
	disk := func() (free, total int64) {
		var fs syscall.Statfs_t
		if syscall.Statfs(scratch, &fs) != nil {
			return 0, 0
		}
		return int64(fs.Bavail) * fs.Frsize, int64(fs.Blocks) * fs.Frsize
	}
	return []supply{{"memory", memory, 1 << 30}, {"disk", disk, 4 << 30}}
}

func memory() (free, total int64) {
	info, _ := os.ReadFile("/proc/meminfo") // what cannot be read gives zeros
	for line := range strings.Lines(string(info)) {
		if rest, found := strings.CutPrefix(line, "MemTotal:"); found {
			_, _ = fmt.Sscan(rest, &total)
		} else if rest, found := strings.CutPrefix(line, "MemAvailable:"); found {
			_, _ = fmt.Sscan(rest, &free)
		}
	}
	return free << 10, total << 10
}
