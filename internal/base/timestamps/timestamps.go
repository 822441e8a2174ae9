// Package timestamps takes the timestamps out of a text, so that two that differ only in those compare as equal.
package timestamps

import (
	"math"
	"regexp"
	"strconv"
	"time"
)

// written matches a date with a time as ISO 8601 and Go's Time.String write it, and a time of day.
var written = regexp.MustCompile(`(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?( ?(Z|[+-]\d\d:?\d\d))?( [A-Z]{3,4})?( m=[+-][\d.]+)?`)

// unix matches what may be Unix time, in seconds down to nanoseconds.
var unix = regexp.MustCompile(`\b[12]\.\d+e\+(09|12|15|18)\b|\b[12]\d{9}(\d{3}){0,3}(\.\d+)?\b`)

// nearNow tells Unix time from a hash with as many digits: one 32-bit hash in 25,000 comes this close.
const nearNow = 24 * time.Hour

// Word stands for a timestamp.
const Word = "TIME"

// Mask returns the text with Word in the place of each timestamp.
func Mask(text string) string {
	return unix.ReplaceAllStringFunc(written.ReplaceAllLiteralString(text, Word), func(number string) string {
		seconds, _ := strconv.ParseFloat(number, 64) // The pattern matches only numbers.
		for seconds > 1e10 {
			seconds /= 1000
		}
		if math.Abs(seconds-float64(time.Now().Unix())) < nearNow.Seconds() {
			return Word
		}
		return number
	})
}
