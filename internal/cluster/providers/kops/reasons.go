package kops

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// reason is why one validation failed.
type reason struct {
	// kind is the same for reasons that differ only in names, addresses and counts.
	kind string
	text string
}

// plainWords has the usual reasons, whose point kops puts at the end of a long line.
var plainWords = []struct{ sign, text string }{
	{"placeholder address", "the API server's DNS entry is not updated yet"},
	{"no such host", "the API server's name does not resolve yet"},
	{"connection refused", "the API server refuses connections"},
	{"TLS handshake timeout", "the TLS handshake with the API server times out"},
	{"i/o timeout", "connections to the API server time out; if that lasts, check that adminAccess covers this machine"},
}

// particulars are quoted names, lists in brackets, and words with a digit.
var particulars = regexp.MustCompile(`"[^"]*"|\([^)]*\)|\S*\d\S*`)

// reasonsIn reads what `kops validate cluster --output=json` printed, and how it ended.
func reasonsIn(stdout []byte, err error) []reason {
	var result struct {
		Failures []struct{ Type, Message string }
	}
	_ = json.Unmarshal(stdout, &result) // There is none when kops could not ask the cluster.

	var reasons []reason
	for _, failure := range result.Failures {
		reasons = append(reasons, newReason(failure.Message, failure.Type == "dns"))
	}
	if len(reasons) > 0 || err == nil {
		return reasons
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		cause := strings.TrimPrefix(refused.cause, "validation failed: ")
		// The same network errors may come from the cloud's API, and are then left in kops's words.
		cause, fromCluster := strings.CutPrefix(cause, "unexpected error during validation: ")
		return []reason{newReason(cause, fromCluster && apiServerError.MatchString(cause))}
	}
	return []reason{newReason(err.Error(), false)}
}

var apiServerError = regexp.MustCompile(`^(error listing nodes|unable to resolve Kubernetes cluster API)`)

func newReason(message string, aboutAPIServer bool) reason {
	for _, usual := range plainWords {
		if aboutAPIServer && strings.Contains(message, usual.sign) {
			return reason{kind: usual.sign, text: usual.text}
		}
	}
	return reason{kind: particulars.ReplaceAllString(message, "_"), text: clip(message)}
}
