package recorder

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

func TestClientGoIsKnownAlsoUnderAnotherUserAgent(t *testing.T) {
	for _, c := range []struct {
		agent, query string
		isClientGo   bool
	}{
		{rest.DefaultKubernetesUserAgent(), "", true},
		{"PrometheusOperator/0.93", "&timeout=5m12s&timeoutSeconds=312", true},
		{"node-fetch", "&timeoutSeconds=30", false},
		{"kopf/1.44.6", "", false},
	} {
		watch := httptest.NewRequest(http.MethodGet, "/api/v1/pods?watch=true"+c.query, nil)
		watch.Header.Set("User-Agent", c.agent)
		NewWithT(t).Expect(isClientGo(watch)).To(Equal(c.isClientGo), "%+v", c)
	}
}
