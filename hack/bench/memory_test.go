//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// finishWatchingMemory is finish, and samples the harness's processes four times a second.
func (r *run) finishWatchingMemory() *run {
	over := make(chan struct{})
	peak := make(chan float64)
	go func() {
		var most float64
		for ticks := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-ticks:
				most = max(most, r.harnessBytes())
			case <-over:
				peak <- most
				return
			}
		}
	}()
	r.finish()
	close(over)
	r.peak = <-peak
	return r
}

// harnessBytes sums the memory of the run's handsoff processes, one of which embeds etcd.
// It leaves out mapped files, such as etcd's database, whose pages the kernel can drop.
func (r *run) harnessBytes() (total float64) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		// A process may end at any time.
		if program, _ := os.Readlink(folder + "/exe"); program != filepath.Join(bin, "handsoff") {
			continue
		}
		environment, _ := os.ReadFile(folder + "/environ")
		memory, _ := os.ReadFile(folder + "/smaps_rollup")
		_, pss, _ := bytes.Cut(memory, []byte("\nPss_Anon:"))
		var kibibytes float64
		if _, err := fmt.Sscan(string(pss), &kibibytes); err == nil && r.owns(environment) {
			total += kibibytes * 1024
		}
	}
	return total
}

func (r *run) owns(environment []byte) bool {
	return r != nil && (bytes.Contains(environment, []byte(r.artifacts())) || r.keptBy.owns(environment))
}
