package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Withdraw removes the reports in a folder, unless a run is using it.
func Withdraw(dir string) error {
	if file, err := os.Open(filepath.Join(dir, ledger.FileName)); err == nil {
		defer file.Close()
		if isTaken(file, syscall.LOCK_EX) {
			return nil
		}
	}
	return (&Folder{Dir: dir}).withdraw()
}

// Retract is for artifacts that could not all be written. It replaces the reports with
// ones that do not pass, or else leaves none. It returns that report, and the error to show.
func (f *Folder) Retract(report Report, cause error) (Report, error) {
	cause = fmt.Errorf("cannot write the artifacts to %s: %w", f.Dir, cause)
	if report.Verdict != judge.Fail {
		report.Verdict = judge.Error
	}
	report.Complete = false
	report.Reason, report.ReasonIs = cmp.Or(report.Reason, cause.Error()), judge.Error
	err := f.withdraw()
	_ = f.write(report) // It is likely to fail for the same cause.
	return report, errors.Join(cause, err)
}

// withdraw needs no room on the disk.
func (f *Folder) withdraw() (err error) {
	for _, name := range []string{junitFile, jsonFile, pageFile, markdownFile, rolesFile} {
		err = errors.Join(err, discard(filepath.Join(f.Dir, name)))
	}
	return errors.Join(err, f.withdrawVerdict())
}

// discard empties a file that its folder does not let go.
func discard(path string) error {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return nil
	}
	err = os.Remove(path)
	if err != nil && (!info.Mode().IsRegular() || os.Truncate(path, 0) != nil) {
		return fmt.Errorf("an earlier report is left, and says nothing of this run: %w", err)
	}
	return nil
}

// withdrawVerdict keeps the keys of others, if the file can be written at all.
func (f *Folder) withdrawVerdict() error {
	path := filepath.Join(f.Dir, metadataFile)
	present, _ := os.ReadFile(path) // One that cannot be read holds no verdict.
	var all map[string]json.RawMessage
	if json.Unmarshal(present, &all) != nil || all[verdictKey] == nil {
		return nil
	}
	delete(all, verdictKey)
	text, _ := json.Marshal(all) // It is all JSON already.
	if f.replace(metadataFile, text) == nil || overwrite(path, text, len(present)) == nil {
		return nil
	}
	return discard(path)
}

// overwrite reuses the blocks that a file of that size has, and pads the text to fill them.
func overwrite(path string, text []byte, size int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, bytes.Repeat([]byte(" "), max(0, size-len(text)))...))
	return errors.Join(err, file.Close())
}
