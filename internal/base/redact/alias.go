package redact

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha3"
	"slices"
)

const (
	aliasPrefix  = "masked"
	aliasLetters = "bcdfghjklmnpqrstvwxz"
	// minKept keeps a wildcard's one or two letters from showing through every alias.
	minKept = 3
)

// aliasKey stays in this process, so that an alias tells nothing of its secret.
var aliasKey = rand.Text()

// Alias is Mask for a name. It puts letters for a secret, the same ones each time,
// so that names which were equal stay equal, those which differed still do, and all stay valid.
func (s *Secrets) Alias(name string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return string(s.alias([]byte(name)))
}

// Keep has aliases leave these parts of a name as they are, since rules look for them within names.
func (s *Secrets) Keep(parts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range parts {
		if len(part) >= minKept {
			s.kept = append(s.kept, []byte(part))
		}
	}
}

// alias takes the oldest secret first. A name then ends up the same whether it is masked once, or again with each new secret.
func (s *Secrets) alias(name []byte) []byte {
	for done := -1; ; {
		found := slices.DeleteFunc(s.index.find(name, maxLayers), func(m match) bool { return m.age <= done })
		if len(found) == 0 {
			return name
		}
		done = slices.MinFunc(found, func(a, b match) int { return cmp.Compare(a.age, b.age) }).age
		found = slices.DeleteFunc(found, func(m match) bool { return m.age > done })

		aliased := bytes.Clone(name)
		for _, place := range placesOf(found, name) {
			copy(aliased[place.start:], lettersFor(name[place.start:place.end]))
		}
		for _, part := range s.kept {
			for _, place := range occurrences(name, part) {
				copy(aliased[place.start:], part)
			}
		}
		name = aliased
	}
}

func lettersFor(secret []byte) []byte {
	letters := sha3.SumSHAKE128(append([]byte(aliasKey), secret...), len(secret))
	for i, random := range letters {
		letters[i] = aliasLetters[int(random)%len(aliasLetters)]
	}
	if len(letters) >= len(aliasPrefix)+minLength {
		copy(letters, aliasPrefix)
	}
	return letters
}
