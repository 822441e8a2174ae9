package kops

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// plainWords has the usual reasons, whose point kops puts at the end of a long line.
var plainWords = []struct{ sign, text string }{
	{"placeholder address", "the API server's DNS entry is not updated yet"},
	{"no such host", "the API server's name does not resolve yet"},
	{"connection refused", "the API server refuses connections"},
	{"TLS handshake timeout", "the TLS handshake with the API server times out"},
	{"i/o timeout", "connections to the API server time out; if that lasts, check that adminAccess covers this machine"},
}

// reasonsIn reads why a validation failed from what `kops validate cluster --output=json` printed, and how it ended.
func reasonsIn(stdout []byte, err error) (reasons []string) {
	var result struct {
		Failures []struct{ Type, Message string }
	}
	_ = json.Unmarshal(stdout, &result) // There is none when kops could not ask the cluster.
	for _, failure := range result.Failures {
		reasons = append(reasons, inPlainWords(failure.Message, failure.Type == "dns"))
	}
	if len(reasons) > 0 || err == nil {
		return reasons
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return []string{err.Error()}
	}
	cause := strings.TrimPrefix(strings.TrimPrefix(refused.cause, "validation failed: "), "unexpected error during validation: ")
	// The same network errors may come from the cloud's API, and are then left in kops's words.
	return []string{inPlainWords(cause, apiServerError.MatchString(cause))}
}

var apiServerError = regexp.MustCompile(`^(error listing nodes|unable to resolve Kubernetes cluster API)`)

func inPlainWords(message string, aboutAPIServer bool) string {
	for _, usual := range plainWords {
		if aboutAPIServer && strings.Contains(message, usual.sign) {
			return usual.text
		}
	}
	return message
}
