package redact

import (
	"bytes"
	"slices"
)

// pattern is a squeezed text that is looked for.
type pattern struct {
	text []byte
	// value is the one that it gives away.
	value *value
	// verbatim marks one that is the value itself, and not an encoding of it.
	verbatim bool
}

func (p *pattern) isPublic() bool { return p.verbatim && p.value.public }

// match is a place where a secret stands. age is the order in which the secrets were learnt.
type match struct {
	span
	age int
}

// index finds any number of patterns in one pass, by their first bytes. Unlike an
// Aho-Corasick automaton it takes one more pattern without being built again.
type index struct {
	byHead, byTail map[gram][]*pattern
	// present has a bit for each key of the two maps, which spares nearly all look-ups.
	present []uint64
	// short holds the values that squeezing would leave too short. They are not squeezed.
	short []*pattern
}

// gram is minLength bytes.
type gram uint64

const presentBits = 20

func (g gram) then(char byte) gram { return (g<<8 | gram(char)) & (1<<(8*minLength) - 1) }

func (g gram) bit() (word int, mask uint64) {
	hash := uint64(g) * 0x9e3779b97f4a7c15 >> (64 - presentBits)
	return int(hash / 64), 1 << (hash % 64)
}

func gramOf(text []byte) (g gram) {
	for _, char := range text[:minLength] {
		g = g.then(char)
	}
	return g
}

// add enters the text at each of its layers of escapes.
func (x *index) add(text []byte, of *value, verbatim bool) {
	for range maxLayers {
		if squeezed := squeeze(text).text; len(squeezed) >= minLength {
			x.insert(&pattern{squeezed, of, verbatim})
		} else if verbatim && len(text) >= minLength {
			x.short = append(x.short, &pattern{text, of, verbatim})
		}
		next, escaped := unescape(text)
		if !escaped {
			return
		}
		text = next.text
	}
}

func (x *index) insert(p *pattern) {
	if x.present == nil {
		x.byHead, x.byTail = map[gram][]*pattern{}, map[gram][]*pattern{}
		x.present = make([]uint64, 1<<presentBits/64)
	}
	head, tail := gramOf(p.text), gramOf(p.text[len(p.text)-minLength:])
	if slices.ContainsFunc(x.byHead[head], func(other *pattern) bool { return !other.isPublic() && bytes.Equal(other.text, p.text) }) {
		return
	}
	x.byHead[head] = append(x.byHead[head], p)
	x.byTail[tail] = append(x.byTail[tail], p)
	for _, key := range []gram{head, tail} {
		word, mask := key.bit()
		x.present[word] |= mask
	}
}

// find looks at the text as it is, and again each time that a layer of escapes is undone.
func (x *index) find(text []byte, layers int) []match {
	if len(text) < minLength {
		return nil
	}
	found := slices.Concat(findShapes(text), x.findShort(text), x.findSqueezed(text))
	if next, escaped := unescape(text); escaped && layers > 1 {
		for _, m := range x.find(next.text, layers-1) {
			found = append(found, match{next.sourceOf(m.span), m.age})
		}
	}
	return found
}

func (x *index) findShort(text []byte) (found []match) {
	for _, p := range x.short {
		if p.isPublic() {
			continue
		}
		for _, place := range occurrences(text, p.text) {
			found = append(found, match{place, p.value.age})
		}
	}
	return found
}

func occurrences(text, part []byte) (places []span) {
	for end := 0; ; {
		at := bytes.Index(text[end:], part)
		if at < 0 {
			return places
		}
		end += at + len(part)
		places = append(places, span{end - len(part), end})
	}
}

// mayBeIn squeezes as it reads and copies nothing, since nearly every text holds no secret.
func (x *index) mayBeIn(source []byte) bool {
	var g gram
	for _, char := range source {
		if isFiller(char, byte(g)) {
			continue
		}
		g = g.then(lower(char))
		if word, mask := g.bit(); x.present[word]&mask != 0 && len(x.byHead[g])+len(x.byTail[g]) > 0 {
			return true
		}
	}
	return false
}

func (x *index) findSqueezed(source []byte) (found []match) {
	if x.present == nil || !x.mayBeIn(source) {
		return nil
	}
	squeezed := squeeze(source)
	text, cuts := squeezed.text, cutsIn(squeezed.text)
	// ends keeps a value that repeats itself from being compared at each of its bytes.
	ends := map[*pattern]int{}
	note := func(p *pattern, place span) {
		if place.end > place.start && !p.isPublic() {
			found = append(found, match{squeezed.sourceOf(place), p.value.age})
			ends[p] = place.end
		}
	}

	var g gram
	for at, char := range text {
		g = g.then(char)
		start := at + 1 - minLength
		if word, mask := g.bit(); x.present[word]&mask == 0 || start < 0 {
			continue
		}
		for _, p := range x.byHead[g] {
			switch {
			case start < ends[p]:
			case bytes.HasPrefix(text[start:], p.text):
				note(p, span{start, start + len(p.text)})
			default:
				note(p, cuts.beginning(p.text, text, start))
			}
		}
		if len(cuts) == 0 {
			continue
		}
		for _, p := range x.byTail[g] {
			if at >= ends[p] {
				note(p, cuts.ending(p.text, text, at+1))
			}
		}
	}
	return found
}
