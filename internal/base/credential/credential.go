// Package credential tells the credentials in a Secret from what an operator rightly passes on:
// a CA's certificate, a host, a port, a user's name. It goes by a value's key and its shape.
package credential

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// The last word of a key decides: "token-url" is public, and "ca.key" is not. The short ones are those of a public JWK.
	publicKey = regexp.MustCompile(`(?i)public|(^|[-_.])pub($|[-_.])|^(n|x|y|x5[ct])$|(by|proxy_|gi_|grpc_)pass$|` +
		`(name|id|host|port|user|login|account|url|uri|endpoint|address|crt|cert|certificate|hash|checksum|digest|fingerprint|sha\d+|version|revision)s?$`)
	passwordKey = regexp.MustCompile(`(?i)(pass|password|passwd|passphrase|pwd?|psk|token|cookie)s?[-_.]?\d*$`)
	// These may also hold the name of something else.
	secretKey = regexp.MustCompile(`(?i)(secret|key|cred|credential|auth|salt)s?[-_.]?\d*$`)

	privateKey  = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----`)
	publicShape = regexp.MustCompile(`^(-----BEGIN |ssh-|ecdsa-sha2-)`)
	// standIn is a switch, a path or a placeholder, where a password could be.
	standIn = regexp.MustCompile(`^((?i:enabled|disabled|required|optional)|(/[\w.-]+)+/?|[$%]?[{(<].*[})>]|\$[A-Z_]+)$`)
	// plain is a word such as "postgres", which may stand elsewhere by chance.
	plain = regexp.MustCompile(`^([A-Z]?[a-z]{1,15}|[A-Z_]+|\d{1,11})$`)
	// label is a word or a key such as "app.kubernetes.io/name".
	label = regexp.MustCompile(`^[a-z]+$|^[a-z][\w-]*[./][\w./-]+$`)
	// compound is an address, a sentence or several settings.
	compound = regexp.MustCompile(`://|:\d+$|\s|(^|[;&,])\w+=[^=]`)
)

// minLength is that of the shortest credential that a finding can rest on.
const minLength = 8

// In returns what must not leave a Secret, of the value under one key. Findings rest on it, so it leaves out what is in doubt.
// isName reports whether a text is known to name an object.
func In(key, value string, isName func(string) bool) []string {
	whole := part{key, strings.TrimSpace(value)}
	found := privateKey.FindAllString(value, -1)
	if len(found) == 0 && !publicShape.MatchString(whole.value) && whole.isCredential(isName) {
		found = append(found, whole.value)
	}
	for _, inner := range partsOf(whole.value) {
		found = append(found, privateKey.FindAllString(inner.value, -1)...)
		if inner.isInnerCredential(isName) {
			found = append(found, inner.value)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(text string) bool {
		return len(text) < minLength || plain.MatchString(text) || standIn.MatchString(text)
	})
}

func (p part) isCredential(isName func(string) bool) bool {
	switch {
	case publicKey.MatchString(p.key):
		return false
	case passwordKey.MatchString(p.key):
		return true
	}
	return (secretKey.MatchString(p.key) || isRandomWord(p.value)) && !isName(p.value)
}

// isInnerCredential asks for more, since most of a configuration file is names: "key: app.kubernetes.io/name", "server: pg7f9c8d6b5a4e".
func (p part) isInnerCredential(isName func(string) bool) bool {
	switch {
	case compound.MatchString(p.value) || !p.isCredential(isName):
		return false
	case passwordKey.MatchString(p.key):
		return true
	case secretKey.MatchString(p.key):
		return looksGenerated(p.value)
	}
	return looksGenerated(p.value) && strings.ContainsFunc(p.value, unicode.IsUpper)
}

// Suspected returns all that may be a credential inside a Secret's value. Masking rests on it, so it takes what is in doubt.
func Suspected(value string) (found []string) {
	value = strings.TrimSpace(value)
	for _, inner := range partsOf(value) {
		isPassword := passwordKey.MatchString(inner.key) || secretKey.MatchString(inner.key) && !label.MatchString(inner.value)
		if isPassword && !publicKey.MatchString(inner.key) && !standIn.MatchString(inner.value) || looksGenerated(inner.value) {
			found = append(found, inner.value)
		}
	}
	// These are for the formats that have no keys, such as .pgpass.
	words := strings.FieldsFunc(keyMaterial.ReplaceAllString(value, ""), func(char rune) bool {
		return unicode.IsSpace(char) || strings.ContainsRune(`"'\=:,;&?@<>(){}[]`, char)
	})
	return append(found, slices.DeleteFunc(words, func(word string) bool { return !looksGenerated(word) })...)
}
