package yamlfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"unicode/utf8"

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
	return plainText(path, saved)
}

const byteOrderMark = "\ufeff"

// plainText returns UTF-8 with no byte order marks and with \n for a line's end.
func plainText(path string, saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarkedEncoding(saved).NewDecoder()), saved)
	wasUTF16 := !bytes.HasSuffix(saved, text)
	if err != nil || wasUTF16 && len(saved)%2 != 0 {
		return nil, Position{File: path}.Errorf("this file starts as UTF-16, and is cut short or goes on in another encoding; save it as UTF-8")
	}
	// Files that were joined into one have a mark at the start of each.
	for _, pair := range [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\n" + byteOrderMark, "\n"}} {
		if old := []byte(pair[0]); bytes.Contains(text, old) {
			text = bytes.ReplaceAll(text, old, []byte(pair[1]))
		}
	}
	text = bytes.TrimLeft(text, byteOrderMark)
	if err := refuseUnprintable(path, text); err != nil {
		return nil, err
	}
	return text, refuseTableBorders(path, text)
}

// unmarkedEncoding knows UTF-16 by the zero byte of the first character, which YAML has in ASCII.
func unmarkedEncoding(saved []byte) encoding.Encoding {
	switch bytes.IndexByte(saved, 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// refuseUnprintable names the line, which the parser does not for these.
func refuseUnprintable(path string, text []byte) error {
	for i := 0; i < len(text); {
		char, width := utf8.DecodeRune(text[i:])
		var cause string
		switch {
		case char >= ' ' && char != utf8.RuneError, char == '\n', char == '\t', width > 1:
			i += width
			continue
		case char == '\x1b':
			cause = "this line has a terminal's colour codes; save the output without them"
		case char == utf8.RuneError, char == 0:
			cause = "this line is not text in UTF-8 or UTF-16; unpack the file, or save it as UTF-8"
		default:
			cause = "this line has a control character; remove it"
		}
		return Position{path, 1 + countLines(text[:i])}.Errorf("%s", cause)
	}
	return nil
}

// refuseTableBorders names the first line with a table's border, if most lines have one.
func refuseTableBorders(path string, text []byte) error {
	var line, first, bordered, filled int
	for content := range bytes.Lines(text) {
		line++
		if content = bytes.TrimSpace(content); len(content) > 0 {
			filled++
		}
		if bytes.HasPrefix(content, []byte("| |")) || bytes.HasSuffix(content, []byte("| |")) {
			if bordered++; first == 0 {
				first = line
			}
		}
	}
	if bordered*2 <= filled {
		return nil
	}
	return Position{path, first}.Errorf(
		`the lines carry " | |", as text copied from a web page does, and such a copy loses its indentation; save the raw file instead`)
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
