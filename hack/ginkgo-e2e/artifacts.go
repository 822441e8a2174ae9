//go:build linux

package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// artifacts is the folder that the suite writes its reports to.
type artifacts string

func (a artifacts) path(name string) string { return filepath.Join(string(a), name) }

// verdict is empty until the suite has started.
func (a artifacts) verdict() string {
	var report struct{ Verdict string }
	if text, err := os.ReadFile(a.path("report.json")); err != nil || json.Unmarshal(text, &report) != nil {
		return ""
	}
	return report.Verdict
}

// inUse tells whether a run still holds the lock on its ledger, as it does until its cluster is gone.
func (a artifacts) inUse() bool {
	ledger, err := os.Open(a.path("ledger.jsonl"))
	if err != nil {
		return false
	}
	defer ledger.Close()
	return errors.Is(syscall.Flock(int(ledger.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// account makes the reports and the job's result agree, and returns that result.
func (a artifacts) account(failure error, output string) error {
	switch verdict := a.verdict(); {
	case verdict == "":
		if failure == nil {
			failure = errors.New("ginkgo ran no check")
		}
		failure = fmt.Errorf("the suite did not start: %w", failure)
		return errors.Join(failure, a.writeFailure("junit_handsoff.xml", "handsoff/run", failure, output))
	case verdict != "pass":
		return fmt.Errorf("the verdict is %s; see %s", verdict, a.path("report.json"))
	case failure != nil:
		failure = fmt.Errorf("the checks passed, but %w", failure)
		return errors.Join(failure, a.writeFailure("junit_wrapper.xml", "handsoff/wrapper", failure, output))
	}
	return nil
}

const junitFormat = xml.Header + `<testsuites>
  <testsuite name="handsoff" tests="1" failures="1">
    <testcase name="%s" classname="handsoff">
      <failure message="error: %[2]s" type="error">error: %[2]s&#xA;%s</failure>
    </testcase>
  </testsuite>
</testsuites>
`

// writeFailure replaces the file in one step, since Prow may be uploading it already.
func (a artifacts) writeFailure(file, name string, failure error, output string) error {
	draft := a.path("." + file + ".new")
	if err := os.WriteFile(draft, fmt.Appendf(nil, junitFormat, name, escape(failure.Error()), escape(output)), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, a.path(file))
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder takes everything.
	return escaped.String()
}
