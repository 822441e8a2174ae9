package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// RunnerVariable marks the process that is to be the runner.
const RunnerVariable = "HANDSOFF_INTERNAL_CONDUCTOR"

// BaselineUsage describes the flag for Config.Baseline.
const BaselineUsage = "an earlier run's report.json, whose causes are shown as known and fail nothing"

// Start is the first thing that the owner writes.
type Start struct {
	Config
	// Earlier is the content of the Config's Baseline.
	Earlier *report.Earlier
}

// Session is a running runner, as its owner holds it.
type Session struct {
	dir      string
	cmd      *exec.Cmd
	lifeline io.WriteCloser
	ended    chan struct{}
}

// Open starts this program again, with args, as the runner.
func Open(config Config, args []string, stdout, stderr io.Writer) (_ *Session, err error) {
	if err := report.RefuseOwnReport(config.Baseline, config.Artifacts); err != nil {
		return nil, err
	}
	start := Start{Config: config}
	if config.Baseline != "" && config.Refusal == "" {
		if earlier, err := report.ReadEarlier(config.Baseline); err != nil {
			start.Refusal = err.Error()
		} else {
			start.Earlier = &earlier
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
	socket, err := process.Listen(socketIn(config.Dir))
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}

	s := &Session{dir: config.Dir, cmd: exec.Command(self, args...), ended: make(chan struct{})}
	s.cmd.Env = append(os.Environ(), RunnerVariable+"=1")
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.ExtraFiles = stdout, stderr, []*os.File{socket}
	// In a session of its own it gets no signal that is meant for its owner.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.lifeline, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait()        // The exit code tells all.
		_ = os.RemoveAll(s.dir) // It is gone already, unless the runner was killed.
		close(s.ended)
	}()
	start.Dir = config.Dir
	return s, json.NewEncoder(s.lifeline).Encode(start)
}

// Refuse has a runner report a call that cannot be run, so that CI finds a failing report and not none.
func Refuse(config Config, cause error) {
	config.Refusal = cause.Error()
	if s, err := Open(config, nil, io.Discard, io.Discard); err == nil {
		<-s.Ended()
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
func (s *Session) Interrupt() { _ = s.lifeline.Close() }

// InterruptOnSignal has the signals that end a program interrupt the run instead.
func (s *Session) InterruptOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		s.Interrupt()
	}()
}

// Ended is closed once the runner has cleaned up and exited.
func (s *Session) Ended() <-chan struct{} { return s.ended }

// Wait returns the run's exit code, and an error if the runner itself crashed.
func (s *Session) Wait() (int, error) {
	<-s.ended
	if code := s.cmd.ProcessState.ExitCode() - ExitOffset; code >= ExitPass && code <= ExitError {
		return code, nil
	}
	return ExitError, fmt.Errorf("the handsoff runner crashed (%s)", s.cmd.ProcessState)
}

// ExitOffset is added to the runner's exit code, so that neither a panic nor a program
// that never became the runner can be taken for a verdict.
const ExitOffset = 40
