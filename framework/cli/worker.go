package cli

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// runChecks has them act in a worker process, whose crash then costs neither the report nor the exit code.
func runChecks(running *session.Session, checks []session.Check, procs int) error {
	job := session.Job{Dir: running.Dir, Parallelism: cmp.Or(procs, session.DefaultParallelism)}
	for _, check := range checks {
		if check.Selected {
			job.Checks = append(job.Checks, check.ID)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(session.SpecLog(running.Dir))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), job.Env())
	cmd.Stdout, cmd.Stderr = log, log
	// Ctrl-C is for the runner to act on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		<-running.Ended()
		_ = cmd.Process.Kill() // It has ended, unless a check is stuck.
	}()
	_ = cmd.Wait() // The runner knows which checks ended, and how.
	return nil
}

// work is the process that runChecks has started.
func work(checks []framework.Check) int {
	// The runner learns of the owner's end first, and so reports an interruption.
	process.WhenOrphaned(func() { os.Exit(session.ExitError) })
	var result workerResult
	// In a worker this only has the checks act. Package framework exports no other way to that.
	framework.RunSuite(&result, framework.Options{}, checks)
	return int(result)
}

type workerResult int

func (*workerResult) Name() string { return "worker" }
func (r *workerResult) Fail()      { *r = 1 }
