// Package yamltext puts foreign text into hand-written YAML so that it stays text.
package yamltext

import (
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Scalar returns valid UTF-8 as a string on one line. Go's escapes are a subset of YAML's.
func Scalar(text string) string {
	// What needs no quotes inside brackets needs none anywhere.
	inBrackets, _ := yaml.Marshal(struct {
		List []string `yaml:"list,flow"`
	}{[]string{text}})
	if string(inBrackets) == "list: ["+text+"]\n" {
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
