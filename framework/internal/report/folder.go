package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Folder is the artifacts folder, held by one run.
type Folder struct {
	Dir    string
	Ledger *os.File
}

// OpenFolder replaces the ledger of an earlier run, and refuses a folder that another run is using.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot use %s for the artifacts: %w", dir, err)
	}
	file, err := os.OpenFile(filepath.Join(dir, "ledger.jsonl"), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s for the artifacts: %w", dir, err)
	}
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another run is writing to %s; give this one its own folder with --artifacts", dir), file.Close())
	}
	return &Folder{Dir: dir, Ledger: file}, file.Truncate(0)
}

// LogDir is where logs go.
func (f *Folder) LogDir() string { return filepath.Join(f.Dir, "logs") }

// Write replaces each report in one step, so that no reader finds half of one.
func (f *Folder) Write(report Report) error {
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
	return errors.Join(f.replace("junit_handsoff.xml", junit), f.replace("report.json", text.Bytes()), f.replace(metadataFile, report.metadata(theirs)))
}

func (f *Folder) replace(name string, content []byte) error {
	draft := filepath.Join(f.Dir, "."+name+".new")
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(f.Dir, name))
}

// Close frees the folder.
func (f *Folder) Close() error { return f.Ledger.Close() }
