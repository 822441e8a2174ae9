package redact

import (
	"bytes"
	"regexp"
)

// credentials finds what is secret by its shape: a JWT, a PEM private key, or a password in a URL.
// They are apart because a pattern that starts with a literal is searched for far faster.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]*\.[\w-]{8,}`),
	regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----`),
	regexp.MustCompile(`://[^\s/:@"\\]+:[^\s/@"\\]+@`),
}

func findShapes(text []byte) (found []match) {
	for _, shape := range credentials {
		if prefix, _ := shape.LiteralPrefix(); !bytes.Contains(text, []byte(prefix)) {
			continue
		}
		for _, place := range shape.FindAllIndex(text, -1) {
			found = append(found, match{span: span{place[0], place[1]}})
		}
	}
	return found
}
