package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/report"
)

const (
	// runnerVariable marks the process that is to be the runner.
	runnerVariable = "HANDSOFF_INTERNAL_CONDUCTOR"
	// exitOffset is added to the runner's exit code, so that neither a panic nor a program
	// that never became the runner can be taken for a verdict.
	exitOffset = 40
)

// Session is a running runner, as its owner holds it.
type Session struct {
	cmd      *exec.Cmd
	lifeline io.WriteCloser
	listener net.Listener
	ended    chan struct{}
}

// Open starts this program again, with args, as the runner.
func Open(config Config, args []string, stdout, stderr io.Writer) (_ *Session, err error) {
	if err := report.RefuseOwnReport(config.Baseline, config.Artifacts); err != nil {
		return nil, err
	}
	if config.Baseline != "" && config.Refusal == "" {
		if earlier, err := report.ReadEarlier(config.Baseline); err != nil {
			config.Refusal = err.Error()
		} else {
			config.Earlier = &earlier
		}
	}
	if config.Artifacts != "" {
		// The runner may never get to the folder. If it does, it tells what is wrong with it.
		_ = report.Withdraw(config.Artifacts)
	}
	if config.Dir, err = privateDir(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("starting the runner: %w", err), os.RemoveAll(config.Dir))
		}
	}()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}

	s := &Session{cmd: exec.Command(self, args...), ended: make(chan struct{})}
	s.cmd.Env = append(os.Environ(), runnerVariable+"=1")
	s.cmd.Stdout, s.cmd.Stderr = stdout, stderr
	// In a session of its own it gets no signal that is meant for its owner.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.listener, err = net.Listen("unix", config.socket()); err != nil {
		return nil, err
	}
	if s.lifeline, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait() // The exit code tells all.
		s.Interrupt()
		_ = os.RemoveAll(config.Dir) // It is gone already, unless the runner was killed.
		close(s.ended)
	}()
	return s, json.NewEncoder(s.lifeline).Encode(config)
}

// Refuse has a runner report a call that cannot be run, so that CI finds a failing report and not none.
func Refuse(config Config, cause error) {
	config.Refusal = cause.Error()
	if s, err := Open(config, nil, io.Discard, io.Discard); err == nil {
		<-s.ended
	}
}

// maxDirLength leaves room for a socket's name within the 104 bytes that macOS allows its path.
const maxDirLength = 60

func privateDir() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil || len(parent) > maxDirLength {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "handsoff-")
}

// Interrupt has the runner stop everything, and report what it has.
func (s *Session) Interrupt() { _, _ = s.lifeline.Close(), s.listener.Close() }

// Wait returns the run's exit code once the runner has cleaned up, and an error if that crashed.
func (s *Session) Wait() (int, error) {
	<-s.ended
	if code := s.cmd.ProcessState.ExitCode() - exitOffset; code >= ExitPass && code <= ExitError {
		return code, nil
	}
	return ExitError, fmt.Errorf("the handsoff runner crashed (%s)", s.cmd.ProcessState)
}
