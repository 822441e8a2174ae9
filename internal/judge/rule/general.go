package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// This file takes out of a field or a text whatever would differ in the next run.

// varies stands for a token, a generated name, a secret, a count or a place in a list.
const varies = "#"

var (
	uid  = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	word = regexp.MustCompile(`[A-Za-z0-9]+`)
	// generatedWord is a number, a suffix as the API server generates them, or a hash.
	generatedWord = regexp.MustCompile(`^(\d+|[bcdfghjklmnpqrstvwxz0-9]{5,}|[0-9a-f]{6,})$`)
	// randomWord has digits among its letters, in more than one place.
	randomWord = regexp.MustCompile(`\d[A-Za-z]+\d`)
	// aliasedWord has the letters that the artifacts put for a credential. In a pointer it may follow an escape.
	aliasedWord = regexp.MustCompile(`(~[01])?[A-Za-z0-9]*masked[bcdfghjklmnpqrstvwxz]{4,}[A-Za-z0-9]*`)
	// aliasEnd is the rest of an alias, after a token that the secret holds.
	aliasEnd      = regexp.MustCompile(`#[bcdfghjklmnpqrstvwxz]+\b`)
	counterAtEnd  = regexp.MustCompile(`\d\d+$`)
	severalVaried = regexp.MustCompile(`#([-_.:]?#)+`)
)

// generalField also ends a path in the status at its first list, since timing decides which of the conditions a write changes.
func (r *Run) generalField(field string) string {
	if field == "" || field == policy.WholeObject {
		return field
	}
	if general, known := r.generalFields[field]; known {
		return general
	}
	keys := pointer.Pointer(field).Keys()
	if keys[len(keys)-1] == "-" {
		keys = keys[:len(keys)-1]
	}
	if list := slices.IndexFunc(keys, isIndex); list > 0 && keys[0] == "status" {
		keys = keys[:list]
	}
	if len(keys) == 3 && ledger.IsMark(pointer.Pointer(field)) && strings.HasPrefix(keys[2], "other."+ledger.Domain) {
		keys[2] = othersMark
	}
	r.generalFields[field] = string(pointer.To(lists.Map(keys, r.generalText)...))
	return r.generalFields[field]
}

// othersMark stands for the key of a label, an annotation or a finalizer that the harness has set as another writer.
const othersMark = "(foreign)"

func isIndex(key string) bool { return key != "" && strings.Trim(key, "0123456789") == "" }

func (r *Run) generalText(text string) string {
	general, known := r.generalTexts[text]
	if known {
		return general
	}
	// A secret goes first: once a part of it had been replaced, masking would not know the rest.
	general = uid.ReplaceAllString(WithoutAliases(r.AsSaved(text)), varies)
	for _, name := range namesOfTheRun(r) {
		general = strings.ReplaceAll(general, name, varies)
	}
	general = aliasEnd.ReplaceAllString(general, varies)
	general = word.ReplaceAllStringFunc(general, func(word string) string {
		if generatedWord.MatchString(word) || randomWord.MatchString(word) {
			return varies
		}
		return counterAtEnd.ReplaceAllString(word, varies)
	})
	r.generalTexts[text] = severalVaried.ReplaceAllString(general, varies)
	return r.generalTexts[text]
}

// WithoutAliases takes out what stands for a credential in a saved ledger or report, as that differs from run to run.
func WithoutAliases(text string) string { return aliasedWord.ReplaceAllString(text, "${1}"+varies) }

// namesOfTheRun lists the tokens and the harness's namespaces, the longest first.
var namesOfTheRun = Once(func(run *Run) (names []string) {
	for _, c := range run.History.Copies {
		// Released baselines have a copy's name without its part.
		names = append(names, c.Token, string(ledger.Control)+"-"+c.Token, string(ledger.Decoy)+"-"+c.Token)
		if strings.HasPrefix(c.Object.Namespace, "handsoff-") {
			names = append(names, c.Object.Namespace)
		}
	}
	slices.Sort(names)
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(names)
})
