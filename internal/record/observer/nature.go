package observer

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// maxCompared keeps bulk from being searched for timestamps.
const maxCompared = 16 << 10

// natureOf takes two values that differ. Either may be absent.
func natureOf(before, after any) ledger.Nature {
	if before == nil || after == nil {
		if isEmpty(before) && after == nil {
			return ledger.Empty
		}
		return ""
	}
	was, is := partsOf(before), partsOf(after)
	switch {
	case len(was) != len(is) || was == nil:
	case slices.Equal(was, is):
		return ledger.Time
	case slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is))):
		return ledger.Order
	}
	return ""
}

func isEmpty(value any) bool {
	switch reflected := reflect.ValueOf(value); reflected.Kind() {
	case reflect.Invalid:
		return false
	case reflect.Map, reflect.Slice:
		return reflected.Len() == 0
	default:
		return reflected.IsZero()
	}
}

// part matches a word, or one character between words.
var part = regexp.MustCompile(`(?s)[^\s,;|{}\[\]]+|.`)

// partsOf returns a list's items, or the words and the punctuation of anything else, with no timestamps.
func partsOf(value any) (parts []string) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			parts = append(parts, timestamps.Mask(fmt.Sprint(item)))
		}
	} else if text := fmt.Sprint(value); len(text) <= maxCompared {
		parts = part.FindAllString(timestamps.Mask(text), -1)
	}
	return parts
}
