// Package newfile writes files for the user, and never replaces one.
package newfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// File is one to be written.
type File struct {
	Path, Content string
}

// Fits reports whether WriteAll would take the file: there is none yet, or just the same.
func (f File) Fits() bool {
	info, err := os.Lstat(f.Path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil
	}
	present, err := os.ReadFile(f.Path)
	return err == nil && string(present) == f.Content
}

// WriteAll writes all the files or none. It makes a file's folder, but not that one's parents.
func WriteAll(files ...File) (err error) {
	var made []string
	defer func() {
		for _, path := range slices.Backward(made) {
			if err != nil {
				_ = os.Remove(path) // The first error is the one to tell.
			}
		}
	}()
	for _, file := range files {
		if os.Mkdir(filepath.Dir(file.Path), 0o755) == nil {
			made = append(made, filepath.Dir(file.Path))
		}
		out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		switch {
		case errors.Is(err, fs.ErrExist) && file.Fits():
			continue
		case errors.Is(err, fs.ErrExist):
			return fmt.Errorf("%s exists, and is not overwritten", file.Path)
		case err != nil:
			return err
		}
		made = append(made, file.Path)
		_, err = out.WriteString(file.Content)
		if err := errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	return nil
}
