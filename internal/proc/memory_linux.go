package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// memoryLimit is three quarters of what is free now, and at least 1 GiB.
func memoryLimit() int64 {
	return max(sizeField("/proc/meminfo", "MemAvailable:")/4*3, 1<<30)
}

// watchMemory kills the supervisor's family once it holds more than limit. It
// measures, because a limit on address space breaks Go, Java and Node, and a
// cgroup needs privileges. The note says whether it has killed.
func watchMemory(limit int64) (note func() string) {
	killed := make(chan string, 1)
	if limit > 0 {
		go func() {
			for range time.Tick(100 * time.Millisecond) {
				// The first sum is cheap, but counts pages twice that a fork shares.
				if familyHolds("status", "RssAnon:") > limit && familyHolds("smaps_rollup", "Pss_Anon:") > limit {
					killed <- fmt.Sprintf("\n[darn killed the command: it used more than %d MiB of memory]\n", limit>>20)
					signalFamily(0, syscall.SIGKILL)
					return
				}
			}
		}()
	}
	return func() string {
		select {
		case text := <-killed:
			return text
		default:
			return ""
		}
	}
}

func familyHolds(file, field string) (bytes int64) {
	for _, pid := range descendants(os.Getpid()) {
		bytes += sizeField(fmt.Sprintf("/proc/%d/%s", pid, file), field)
	}
	return bytes
}

// sizeField reads a line such as "MemAvailable: 123 kB" from a file in /proc.
func sizeField(file, field string) (bytes int64) {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), field)
	number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kilobytes, _ := strconv.ParseInt(number, 10, 64)
	return kilobytes << 10
}
