package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/ginkgo/command"
	ginkgorun "github.com/onsi/ginkgo/v2/ginkgo/run"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/internal/session"
)

// workerName ends in .test because that is how Ginkgo knows a compiled suite.
const workerName = "handsoff.test"

// runSpecs has Ginkgo run this program's specs in parallel. Ginkgo's output goes
// to a log, since it would repeat the conductor's, and give a verdict too early.
func runSpecs(dir string, selection []string, procs int) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	worker := filepath.Join(dir, workerName)
	if err := errors.Join(os.Symlink(self, worker), os.Setenv(session.DirVariable, dir)); err != nil {
		return err
	}

	log, err := os.Create(session.SpecLog(dir))
	if err != nil {
		return err
	}
	defer log.Close()
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr, formatter.ColorableStdOut, formatter.ColorableStdErr = log, log, log, log

	program := command.Program{Name: "ginkgo", DefaultCommand: ginkgorun.BuildRunCommand(), Exiter: func(int) {}}
	program.RunAndExit(append([]string{"ginkgo", fmt.Sprint("--procs=", procs), "--timeout=24h", "--no-color", worker, "--"}, selection...))
	return nil
}

func isWorker() bool {
	return filepath.Base(os.Args[0]) == workerName && os.Getenv(session.DirVariable) != ""
}

// work is one of Ginkgo's processes.
func work(checks []framework.Check) int {
	// Ginkgo passes this flag, which only a test binary defines.
	flag.Duration("test.timeout", 0, "ignored")
	options := framework.RegisterFlags(flag.CommandLine, "")
	flag.Parse()

	var result workerResult
	framework.RunSuite(&result, *options, checks)
	return int(result)
}

type workerResult int

func (*workerResult) Name() string { return workerName }
func (r *workerResult) Fail()      { *r = 1 }
