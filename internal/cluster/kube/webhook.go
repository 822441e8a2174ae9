package kube

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"time"
)

// webhookSilence is how the API server words a call to an admission or a conversion webhook that drew no answer.
var webhookSilence = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed: Post `)

// webhookTimeout covers a readiness probe's delay, and a certificate that is still being issued.
const webhookTimeout = 2 * time.Minute

// IsWebhookDown reports whether a request failed because a webhook did not answer.
func IsWebhookDown(err error) bool {
	return err != nil && webhookSilence.MatchString(err.Error())
}

// webhookRetrier sends again a request that failed so. Nothing was stored, and a webhook answers some time after its pod has started.
type webhookRetrier struct {
	next   http.RoundTripper
	giveUp func() bool
}

func (w webhookRetrier) RoundTrip(request *http.Request) (*http.Response, error) {
	for deadline := time.Now().Add(webhookTimeout); ; {
		response, err := w.next.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusInternalServerError || request.GetBody == nil {
			return response, err
		}
		body, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil {
			return nil, err
		}
		if !webhookSilence.Match(body) || time.Now().After(deadline) || w.giveUp() {
			response.Body = io.NopCloser(bytes.NewReader(body))
			return response, nil
		}

		if !Sleep(request.Context(), slowestPoll) {
			return nil, request.Context().Err()
		}
		request = request.Clone(request.Context())
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}
