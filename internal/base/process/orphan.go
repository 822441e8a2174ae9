package process

import (
	"os"
	"time"
)

const orphanInterval = 200 * time.Millisecond

// parent is read at the start, since later it may be gone already.
var parent = os.Getppid()

// WhenOrphaned calls act once the process that started this one has ended. It polls, as macOS has no signal for that.
func WhenOrphaned(act func()) {
	go func() {
		for os.Getppid() == parent {
			time.Sleep(orphanInterval)
		}
		act()
	}()
}
