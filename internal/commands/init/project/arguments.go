package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// Argument is a flag with its value, or a word that has no Name.
type Argument struct {
	Name, Value string
	Words       []string
}

// Arguments takes the word after a flag without = for its value. For a boolean flag that may be wrong.
func Arguments(words []string) []Argument {
	var all []Argument
	for i := 0; i < len(words); i++ {
		arg := Argument{Name: FlagName(words[i]), Value: words[i], Words: []string{words[i]}}
		if arg.Name != "" {
			var hasValue bool
			if _, arg.Value, hasValue = strings.Cut(words[i], "="); !hasValue && i+1 < len(words) && FlagName(words[i+1]) == "" {
				i++
				arg.Value, arg.Words = words[i], append(arg.Words, words[i])
			}
		}
		all = append(all, arg)
	}
	return all
}

// FlagName is empty for a word that is no flag.
func FlagName(word string) string {
	name, _, _ := strings.Cut(word, "=")
	if !strings.HasPrefix(name, "-") {
		return ""
	}
	return strings.TrimLeft(name, "-")
}

// HasFlag reports whether one of the words sets the flag.
func HasFlag(words []string, name string) bool {
	return name != "" && slices.ContainsFunc(words, func(word string) bool { return FlagName(word) == name })
}

var (
	credentialName = regexp.MustCompile(`(?i)(passw(or)?d|token|(api|access|secret|private)[-_]?key|client[-_]?secret)$`)
	harmlessValue  = regexp.MustCompile(`^(|true|false|\.?/.*|"?\$[A-Z_({].*)$`)
)

// IsCredential goes by the name of a flag or a variable, and by the shape of its value. That may be a script with more of both.
func IsCredential(name, value string) bool {
	return new(redact.Secrets).MaskText(value) != value ||
		slices.ContainsFunc(append(Arguments(strings.Fields(value)), Argument{Name: name, Value: value}), func(arg Argument) bool {
			variable, assigned, _ := strings.Cut(arg.Value, "=")
			return isNamedSecret(arg.Name, arg.Value) || isNamedSecret(variable, assigned)
		})
}

func isNamedSecret(name, value string) bool {
	return credentialName.MatchString(name) && !harmlessValue.MatchString(value)
}
