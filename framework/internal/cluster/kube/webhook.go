package kube

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// webhookSilence is how the API server words a call to a webhook that drew no answer.
	webhookSilence = "failed calling webhook"
	// webhookPatience covers a readiness probe's delay, and a certificate that is still being issued.
	webhookPatience = 2 * time.Minute
)

// IsWebhookDown reports whether a request failed because a webhook did not answer.
func IsWebhookDown(err error) bool {
	return err != nil && strings.Contains(err.Error(), webhookSilence)
}

// webhookRetrier sends again a request that failed so. Nothing was stored, and a webhook answers some time after its pod has started.
type webhookRetrier struct {
	next     http.RoundTripper
	hopeless func() bool
}

func (w webhookRetrier) RoundTrip(request *http.Request) (*http.Response, error) {
	for deadline := time.Now().Add(webhookPatience); ; {
		response, err := w.next.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusInternalServerError || request.GetBody == nil {
			return response, err
		}
		body, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil {
			return nil, err
		}
		if !bytes.Contains(body, []byte(webhookSilence)) || time.Now().After(deadline) || w.hopeless() {
			response.Body = io.NopCloser(bytes.NewReader(body))
			return response, nil
		}

		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(slowestPoll):
		}
		request = request.Clone(request.Context())
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}
