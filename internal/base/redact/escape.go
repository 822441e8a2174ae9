package redact

import (
	"bytes"
	"html"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxLayers ends the work on a text that is nothing but escapes. JSON nested so deep would take gigabytes.
const maxLayers = 32

// unescape undoes one layer of escapes, whichever language they are of. It reports whether there were any.
// It may undo what was never meant as one, so a value is also looked for with its own layers undone.
func unescape(source []byte) (view, bool) {
	var v view
	var scratch [2 * utf8.UTFMax]byte
	copied := 0
	for at := 0; at < len(source)-1; at++ {
		if !opensEscape[source[at]] {
			continue
		}
		plain, length := readEscape(scratch[:0], source[at:])
		if length == 0 {
			continue
		}
		if v.text == nil {
			v.text = make([]byte, 0, len(source))
		}
		v.text = append(v.text, source[copied:at]...)
		copied = at + length
		v.replace(span{at, copied}, plain)
		at = copied - 1
	}
	if copied == 0 {
		return v, false
	}
	v.text = append(v.text, source[copied:]...)
	return v, true
}

var opensEscape = [256]bool{'\\': true, '%': true, '&': true, '~': true, 0xc2: true, 0xc3: true}

// readEscape appends the meaning of the escape that the text starts with, and returns its length, or 0 if it is none.
func readEscape(out, text []byte) ([]byte, int) {
	switch text[0] {
	case '\\':
		return readBackslash(out, text)
	case '&':
		return readEntity(out, text)
	case '%':
		if char, ok := number(text[1:], 2, 16); ok {
			return append(out, byte(char)), 3
		}
	case '~':
		// This is a key in a JSON pointer.
		if text[1] == '0' || text[1] == '1' {
			return append(out, "~/"[text[1]-'0']), 2
		}
	default:
		// \xe4 is a byte to Go, and ä to Python and YAML. With ä as that byte, both readings meet.
		if char, length := utf8.DecodeRune(text); length == 2 {
			return append(out, byte(char)), 2
		}
	}
	return nil, 0
}

// named holds the one-letter escapes of C and its heirs, and of YAML.
var named = [256]string{
	'a': "\a", 'b': "\b", 'e': "\x1b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v", '0': "\x00",
	'N': "\u0085", '_': "\u00a0", 'L': "\u2028", 'P': "\u2029",
}

func readBackslash(out, text []byte) ([]byte, int) {
	letter := text[1]
	switch letter {
	case 'x':
		if char, ok := number(text[2:], 2, 16); ok {
			return append(out, byte(char)), 4
		}
	case 'u', 'U':
		if char, length := readCodePoint(text); length > 0 {
			return utf8.AppendRune(out, char), length
		}
	case '0', '1', '2', '3':
		if char, ok := number(text[1:], 3, 8); ok {
			return append(out, byte(char)), 4
		}
	}
	switch {
	case named[letter] != "":
		return append(out, named[letter]...), 2
	case letter < utf8.RuneSelf && !isLetterOrDigit(rune(letter)):
		return append(out, letter), 2
	}
	return nil, 0
}

// readCodePoint reads \u00e4, a surrogate pair of those, \U000000e4 or \u{e4}.
func readCodePoint(text []byte) (rune, int) {
	if char, ok := number(text[2:], 8, 16); ok && text[1] == 'U' {
		return char, 10
	}
	if char, ok := number(text[2:], 4, 16); ok && text[1] == 'u' {
		if rest, paired := bytes.CutPrefix(text[6:], []byte(`\u`)); paired && utf16.IsSurrogate(char) {
			if low, ok := number(rest, 4, 16); ok {
				return utf16.DecodeRune(char, low), 12
			}
		}
		return char, 6
	}
	if rest, braced := bytes.CutPrefix(text[2:], []byte("{")); braced {
		digits := bytes.IndexByte(rest[:min(len(rest), 7)], '}')
		if char, ok := number(rest, digits, 16); ok {
			return char, digits + 4
		}
	}
	return 0, 0
}

func readEntity(out, text []byte) ([]byte, int) {
	const longest = 32
	length := bytes.IndexByte(text[:min(len(text), longest)], ';') + 1
	entity := string(text[:length])
	// Anything longer is an entity with text after it.
	if plain := html.UnescapeString(entity); plain != entity && utf8.RuneCountInString(plain) == 1 {
		return append(out, plain...), length
	}
	return nil, 0
}

// number reads so many digits from the start of the text.
func number(text []byte, digits, base int) (rune, bool) {
	if digits < 1 || digits > len(text) {
		return 0, false
	}
	value, err := strconv.ParseUint(string(text[:digits]), base, 31)
	return rune(value), err == nil
}
