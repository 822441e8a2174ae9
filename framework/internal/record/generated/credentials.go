package generated

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Secret also holds what an operator rightly passes on: a CA's certificate, a host, a port, a user's name.
// So a value is followed only if its key or its shape says that it is a credential.
var (
	// The last word of a key decides: "token-url" is public, and "ca.key" is not.
	publicKey = regexp.MustCompile(`(?i)public|(^|[-_.])pub($|[-_.])|` +
		`(name|id|host|port|user|login|account|url|uri|endpoint|address|crt|cert|certificate|hash|checksum|digest|fingerprint|sha\d+|version|revision)s?$`)
	passwordKey = regexp.MustCompile(`(?i)(pass|password|passwd|passphrase|pwd|token|cookie)s?[-_.]?\d*$`)
	// These may also hold the name of something else.
	secretKey = regexp.MustCompile(`(?i)(secret|key|credential|auth|salt)s?[-_.]?\d*$`)

	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----`)
	// embedded finds a password in a URL, a connection string or a configuration file.
	embedded = []*regexp.Regexp{
		regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`),
		regexp.MustCompile(`(?i)(?:pass|password|passwd|pwd|token)["']?[ \t]*[:=][ \t]*["']?([^\s"',;&]+)`),
	}

	// plain is a word such as "postgres", a path or a placeholder, any of which may stand elsewhere by chance.
	plain       = regexp.MustCompile(`^([A-Z]?[a-z]{1,15}|[A-Z_]+|\d{1,11}|(/[\w.-]+)+/?|[$%]?[{(<].*[})>])$`)
	publicShape = regexp.MustCompile(`^(-----BEGIN |ssh-|ecdsa-sha2-)`)
	oneWord     = regexp.MustCompile(`^[\w+/=-]+$`)
	longRun     = regexp.MustCompile(`[[:alnum:]]{12,}`)
	digest      = regexp.MustCompile(`^[[:xdigit:]-]+$`)
)

const minLength = 8

// credentialsIn returns what must not leave a Secret, of the value under one key. namesCopy says that it holds a copy's token.
func credentialsIn(key, value string, namesCopy bool) []string {
	found := privateKey.FindAllString(value, -1)
	value = strings.TrimSpace(value)
	if len(found) > 0 || publicShape.MatchString(value) {
		return found
	}
	for _, pattern := range embedded {
		for _, match := range pattern.FindAllStringSubmatch(value, -1) {
			found = append(found, match[1])
		}
	}
	switch {
	case publicKey.MatchString(key):
	case passwordKey.MatchString(key), !namesCopy && (secretKey.MatchString(key) || looksRandom(value)):
		found = append(found, value)
	}
	return slices.DeleteFunc(found, func(text string) bool { return len(text) < minLength || plain.MatchString(text) })
}

// looksRandom leaves out hex, which under a key that says nothing may be a checksum or a uid.
func looksRandom(value string) bool {
	return oneWord.MatchString(value) && !digest.MatchString(value) && slices.ContainsFunc(longRun.FindAllString(value, -1), func(run string) bool {
		return strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
	})
}
