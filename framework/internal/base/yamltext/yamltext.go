// Package yamltext puts foreign text into hand-written YAML so that it stays text.
package yamltext

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	// plain needs no quotes in any context. It cannot start as a number, a date or a list's item does.
	plain = regexp.MustCompile(`^(?:[A-Za-z/$]|\.\.?/|--?[A-Za-z])[\w./=$()+@-]*(?::[\w./=$()+@-]+)*$`)
	// keyword is what YAML 1.1 or 1.2 reads as a boolean or as null.
	keyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// Scalar returns valid UTF-8 as a string on one line. Go's escapes are a subset of YAML's.
func Scalar(text string) string {
	if plain.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// List returns the words as a sequence on one line.
func List(words []string) string {
	scalars := make([]string, len(words))
	for i, word := range words {
		scalars[i] = Scalar(word)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

// Comment returns text that cannot end the comment which it stands in.
func Comment(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(char rune) bool { return char == ' ' || !unicode.IsPrint(char) }), " ")
}
