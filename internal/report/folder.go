package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	junitFile    = "junit_handsoff.xml"
	jsonFile     = "report.json"
	markdownFile = "summary.md"
	pageFile     = "report.html"
	rolesFile    = "least-rbac.yaml"
)

// Folder is the artifacts folder, held by one run.
type Folder struct {
	Dir    string
	Ledger *os.File
}

// OpenFolder removes the reports and the ledger of an earlier run, and refuses a folder that another run is using.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot use %s for the artifacts: %w", dir, err)
	}
	file, err := os.OpenFile(filepath.Join(dir, ledger.FileName), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s for the artifacts: %w", dir, errors.Join(err, Withdraw(dir)))
	}
	if isTaken(file, syscall.LOCK_EX) {
		return nil, errors.Join(fmt.Errorf("another run is writing to %s; give this one its own folder with --artifacts", dir), file.Close())
	}
	folder := &Folder{Dir: dir, Ledger: file}
	if err := errors.Join(folder.withdraw(), file.Truncate(0)); err != nil {
		return nil, fmt.Errorf("cannot use %s for the artifacts: %w", dir, errors.Join(err, file.Close()))
	}
	return folder, nil
}

// OpenSaved holds the ledger that a run left in dir, for reading only, so that reports of it can be written to out.
func OpenSaved(dir, out string) (*Folder, error) {
	file, err := os.Open(filepath.Join(dir, ledger.FileName))
	if err != nil {
		return nil, fmt.Errorf("%s is not the artifacts folder of a run: %w", dir, err)
	}
	own, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	lock := syscall.LOCK_EX
	if other, err := os.Stat(filepath.Join(out, ledger.FileName)); err != nil {
		lock = syscall.LOCK_SH
	} else if !os.SameFile(own, other) {
		return nil, errors.Join(fmt.Errorf("%s holds the ledger of another run; name another folder with --artifacts", out), file.Close())
	}
	if isTaken(file, lock) {
		return nil, errors.Join(fmt.Errorf("another handsoff is still using %s", dir), file.Close())
	}
	return &Folder{Dir: out, Ledger: file}, nil
}

// isTaken tries to lock the file. Where the file system has no locks, nothing is taken.
func isTaken(file *os.File, lock int) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), lock|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Entries reads the ledger from its start, and does not disturb its writer.
func (f *Folder) Entries() *ledger.Reader {
	return ledger.NewReader(io.NewSectionReader(f.Ledger, 0, math.MaxInt64), f.Ledger.Name())
}

// LogDir is where logs go.
func (f *Folder) LogDir() string { return filepath.Join(f.Dir, "logs") }

// Write replaces each report in one step, so that no reader finds half of one. The page is the brief one.
// If one cannot be written, none is left that says pass.
func (f *Folder) Write(report Report) error {
	err := f.write(report)
	if err != nil {
		_, err = f.Retract(report, err)
	}
	return err
}

func (f *Folder) write(report Report) error {
	page, err := briefPage(report)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	junit, err := report.junit()
	if err != nil {
		return err
	}
	// kubetest2 writes this file too.
	theirs, _ := os.ReadFile(filepath.Join(f.Dir, metadataFile))
	return errors.Join(
		f.replace(junitFile, junit), f.replace(jsonFile, text.Bytes()), f.replace(metadataFile, report.metadata(theirs)), f.replace(pageFile, page),
		f.replace(markdownFile, report.markdown()),
	)
}

// WriteLast is Write with the full page, which takes time in proportion to the ledger. The other reports do not wait for it.
// After an error the caller must Retract.
func (f *Folder) WriteLast(report Report, h *history.History) error {
	if err := os.MkdirAll(f.Dir, 0o755); err != nil {
		return err
	}
	if err := f.write(report); err != nil {
		return err
	}
	page, err := fullPage(report, h, f.Entries())
	if err != nil {
		return err
	}
	return errors.Join(f.replace(pageFile, page), f.writeLeastRoles(report, h))
}

// writeLeastRoles removes the file of an earlier run if this one has seen nothing.
func (f *Folder) writeLeastRoles(report Report, h *history.History) error {
	if len(h.Uses) == 0 {
		return os.RemoveAll(filepath.Join(f.Dir, rolesFile))
	}
	return f.replace(rolesFile, []byte(masked(string(roles.Least(h)), report.secrets)))
}

// Saved returns the report that a run wrote to dir.
func Saved(dir string) (Report, error) {
	var report Report
	text, err := os.ReadFile(filepath.Join(dir, jsonFile))
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	return report, err
}

func (f *Folder) replace(name string, content []byte) error {
	draft := filepath.Join(f.Dir, "."+name+".new")
	// In a folder from elsewhere it could be a link to any file.
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.WriteFile(draft, content, 0o644)
	if err == nil {
		err = os.Rename(draft, filepath.Join(f.Dir, name))
	}
	if err != nil {
		_ = os.Remove(draft) // The first error is the one to tell.
	}
	return err
}

// Close frees the folder.
func (f *Folder) Close() error { return f.Ledger.Close() }
