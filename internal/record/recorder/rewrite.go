package recorder

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// Rewrite is what is changed in a write before the API server gets it. The zero Rewrite changes nothing.
type Rewrite struct {
	// DryRun has the API server answer as usual, and store nothing.
	DryRun bool
	// Except names the objects that a deletecollection must leave.
	Except []string
	// Body, if set, is JSON that replaces the body.
	Body []byte
}

func (w Rewrite) apply(request *http.Request) {
	if w.Body != nil {
		setBody(request, w.Body)
		if request.Method != http.MethodPatch {
			request.Header.Set("Content-Type", "application/json")
		}
	}
	if !w.DryRun && len(w.Except) == 0 {
		return
	}
	query := request.URL.Query()
	if w.DryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	if w.DryRun && request.Method == http.MethodDelete {
		// Given a body, the API server ignores the options in the URL.
		setBody(request, nil)
	}
	if len(w.Except) > 0 {
		terms := []string{query.Get("fieldSelector")}
		for _, name := range w.Except {
			terms = append(terms, fields.OneTermNotEqualSelector("metadata.name", name).String())
		}
		query.Set("fieldSelector", strings.TrimPrefix(strings.Join(terms, ","), ","))
	}
	request.URL.RawQuery = query.Encode()
}

func setBody(request *http.Request, body []byte) {
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
}
