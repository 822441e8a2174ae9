package yamlfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CheckFile refuses what is too large, and what is no plain file: a pipe or a device may never end.
func CheckFile(path string) error {
	at := Position{File: path}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fileError(path, err)
	case info.IsDir():
		return at.Errorf("this is a folder, and a file is needed")
	case !info.Mode().IsRegular():
		return at.Errorf("this is a pipe, a socket or a device; save its content to a file")
	case info.Size() > maxFileBytes:
		return at.Errorf("this file is larger than %s, which is the limit; split it", humanize.IBytes(maxFileBytes))
	}
	return nil
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Position{File: path}.Errorf("%v", err)
}

// ReadText is the one way to read a user's file. It returns UTF-8 with no byte order mark, and its errors name the file.
func ReadText(path string) ([]byte, error) {
	if err := CheckFile(path); err != nil {
		return nil, err
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), saved)
	if err != nil {
		return nil, Position{File: path}.Errorf("this is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8")
	}
	// Files that were joined have a mark at the start of each, which the parser would take into a key.
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), nil
}
