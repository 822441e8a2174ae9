package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/ginkgo/command"
	ginkgorun "github.com/onsi/ginkgo/v2/ginkgo/run"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// workerName ends in .test because that is how Ginkgo knows a compiled suite.
const workerName = "handsoff.test"

// runChecks has them act in other processes, whose crash then costs neither the report nor the exit code. Their
// output goes to a log, since it would repeat the conductor's, and give a verdict too early.
func runChecks(running *session.Session, selection []string, procs int) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	worker := filepath.Join(running.Dir, workerName)
	if err := os.Symlink(self, worker); err != nil {
		return err
	}
	log, err := os.Create(session.SpecLog(running.Dir))
	if err != nil {
		return err
	}
	defer log.Close()
	if procs > 0 {
		return runSpecs(worker, running.Dir, selection, procs, log)
	}

	cmd := exec.Command(worker, selection...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), session.SideBySideVariable+"="+running.Dir), log, log
	// Ctrl-C is for the conductor to act on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		<-running.Ended()
		_ = cmd.Process.Kill() // It has ended, unless a check is stuck.
	}()
	_ = cmd.Wait() // The conductor knows which checks ended, and how.
	return nil
}

// runSpecs has Ginkgo run a spec for each check.
func runSpecs(worker, dir string, selection []string, procs int, log *os.File) error {
	if err := os.Setenv(session.DirVariable, dir); err != nil {
		return err
	}
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr, formatter.ColorableStdOut, formatter.ColorableStdErr = log, log, log, log

	program := command.Program{Name: "ginkgo", DefaultCommand: ginkgorun.BuildRunCommand(), Exiter: func(int) {}}
	program.RunAndExit(append([]string{"ginkgo", fmt.Sprint("--procs=", procs), "--timeout=24h", "--no-color", worker, "--"}, selection...))
	return nil
}

func isWorker() bool {
	return filepath.Base(os.Args[0]) == workerName && os.Getenv(session.DirVariable)+os.Getenv(session.SideBySideVariable) != ""
}

// work is a process that runChecks has started, itself or through Ginkgo.
func work(checks []framework.Check) int {
	// Ginkgo passes this flag, which only a test binary defines.
	flag.Duration("test.timeout", 0, "ignored")
	options := framework.RegisterFlags(flag.CommandLine, "")
	flag.Parse()

	if os.Getenv(session.SideBySideVariable) != "" {
		// The conductor learns of the owner's end first, and so reports an interruption.
		process.WhenOrphaned(func() { os.Exit(session.ExitError) })
	}
	var result workerResult
	framework.RunSuite(&result, *options, checks)
	return int(result)
}

type workerResult int

func (*workerResult) Name() string { return workerName }
func (r *workerResult) Fail()      { *r = 1 }
