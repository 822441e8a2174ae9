package credential

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	oneWord = regexp.MustCompile(`^[\w+/=-]+$`)
	longRun = regexp.MustCompile(`[[:alnum:]]{12,}`)
	digest  = regexp.MustCompile(`^[[:xdigit:]-]+$`)
	// readable is a word, camelCase, a number, or as short as the hashes that Kubernetes puts into names.
	readable = regexp.MustCompile(`^([A-Z]?[a-z]{1,15}\d{0,4}([A-Z]{1,4}[a-z]{2,15}\d{0,4})*[A-Z]{0,4}|[A-Z]{1,15}\d{0,4}|[a-z\d]{1,10})$`)
)

// isRandomWord leaves out hex, which under a key that says nothing may be a checksum or a uid.
func isRandomWord(value string) bool {
	return oneWord.MatchString(value) && !digest.MatchString(value) && slices.ContainsFunc(longRun.FindAllString(value, -1), func(run string) bool {
		return strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
	})
}

// looksGenerated reports whether a value with no spaces is unlike the names that people and Kubernetes give.
func looksGenerated(value string) bool {
	if len(value) < minLength || strings.ContainsFunc(value, unicode.IsSpace) || standIn.MatchString(value) {
		return false
	}
	// Words have fewer capitals than one in four, and no symbols among them.
	upper, lower := count(value, unicode.IsUpper), count(value, unicode.IsLower)
	if upper > 0 && lower > 0 && (4*upper >= len(value) || strings.ContainsAny(value, "!#$%^&*")) {
		return true
	}
	unreadable := 0
	for run := range strings.FieldsFuncSeq(value, func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }) {
		if !readable.MatchString(run) {
			unreadable += len(run)
		}
	}
	return unreadable >= minLength
}

func count(text string, is func(rune) bool) (n int) {
	for _, char := range text {
		if is(char) {
			n++
		}
	}
	return n
}
