// Package timeless takes the timestamps out of a text, so that two that differ only in those compare as equal.
package timeless

import "regexp"

// stamp matches a date with a time as ISO 8601 and Go's Time.String write it, a time of day,
// and Unix time between 2017 and 2065, in seconds down to nanoseconds.
var stamp = regexp.MustCompile(`(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?( ?(Z|[+-]\d\d:?\d\d))?( [A-Z]{3,4})?( m=[+-][\d.]+)?` +
	`|\b(1[5-9]|2\d)\d{8}(\d{3}){0,3}(\.\d+)?\b|\b[12]\.\d+e\+09\b`)

// Text returns the text with one word in the place of each timestamp.
func Text(text string) string { return stamp.ReplaceAllLiteralString(text, "TIME") }
