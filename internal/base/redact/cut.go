package redact

import (
	"bytes"
	"slices"
	"sort"
)

// cuts are the ellipses in a text, in order. A secret may have been cut in two at each.
type cuts []span

// brokenEscape is the most that a cut leaves of an escape such as \u00e4, which then matches nothing.
const brokenEscape = 5

func cutsIn(text []byte) cuts {
	all := slices.Concat(occurrences(text, []byte("...")), occurrences(text, []byte("…")))
	slices.SortFunc(all, func(a, b span) int { return a.start - b.start })
	return all
}

// beginning returns the text from start to the next cut, if the secret begins so. Otherwise it is empty.
func (c cuts) beginning(secret, text []byte, start int) span {
	next := sort.Search(len(c), func(i int) bool { return c[i].start >= start+minLength })
	if next == len(c) || !bytes.HasPrefix(secret, text[start:max(start, c[next].start-brokenEscape)]) {
		return span{}
	}
	return span{start, c[next].start}
}

// ending returns the text from the last cut to end, if the secret ends so. Otherwise it is empty.
func (c cuts) ending(secret, text []byte, end int) span {
	last := sort.Search(len(c), func(i int) bool { return c[i].end > end-minLength }) - 1
	if last < 0 || !bytes.HasSuffix(secret, text[min(end, c[last].end+brokenEscape):end]) {
		return span{}
	}
	return span{c[last].end, end}
}
