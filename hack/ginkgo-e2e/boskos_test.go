//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

type answer struct {
	status int
	body   string
}

// standIn answers /acquire from a script whose last answer repeats, and lists the calls that it got.
func standIn(t *testing.T, script ...answer) (boskos, func() []string) {
	var (
		mu    sync.Mutex
		calls []string
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path == "/acquire" {
			next := script[min(len(calls), len(script)-1)]
			w.WriteHeader(next.status)
			fmt.Fprint(w, next.body)
		}
		calls = append(calls, r.Method+" "+r.URL.RequestURI())
	}))
	t.Cleanup(server.Close)
	client := boskos{url: server.URL, owner: "job", wait: time.Minute, retry: time.Millisecond, heartbeat: time.Millisecond}
	return client, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(calls)
	}
}

var noneFree = answer{http.StatusNotFound, "no available resource"}

func TestALeaseIsAwaitedRenewedThroughAnAbortAndReleasedDirty(t *testing.T) {
	g := NewWithT(t)
	client, calls := standIn(t, noneFree, answer{http.StatusBadGateway, ""}, answer{http.StatusOK, `{"name":"p-7","userdata":null}`})
	ctx, abort := context.WithCancel(t.Context())
	leased, err := client.acquire(ctx, "gce-project")
	abort()
	g.Expect(err).To(Succeed())
	g.Expect(leased.environment).To(ContainElement("HANDSOFF_KOPS_PROJECT=p-7"))
	g.Expect(calls()[0]).To(MatchRegexp(`^POST /acquire\?dest=busy&owner=job&request_id=\w+&state=free&type=gce-project$`))
	g.Expect(calls()[:3]).To(HaveEach(calls()[0]))

	before := len(calls())
	g.Eventually(func() []string { return calls()[before:] }, "30s").Should(ContainElement("POST /update?name=p-7&owner=job&state=busy"))
	leased.release()
	g.Expect(calls()[len(calls())-1]).To(Equal("POST /release?dest=dirty&name=p-7&owner=job"))
}

func TestAnAWSAccountGivesItsKeys(t *testing.T) {
	g := NewWithT(t)
	client, _ := standIn(t, answer{http.StatusOK, `{"name":"a-1","userdata":{"access-key-id":"id","secret-access-key":"key"}}`})
	leased, err := client.acquire(t.Context(), "small-aws-account")
	g.Expect(err).To(Succeed())
	defer leased.release()
	g.Expect(leased.environment).To(ContainElements("AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=key"))
}

func TestAnAWSAccountWithoutKeysIsGivenBack(t *testing.T) {
	g := NewWithT(t)
	client, calls := standIn(t, answer{http.StatusOK, `{"name":"a-1"}`})
	g.Expect(client.acquire(t.Context(), "aws-account")).Error().To(MatchError(ContainSubstring("a-1 has no access-key-id")))
	g.Expect(calls()).To(ContainElement(HavePrefix("POST /release?")))
}

func TestTheWaitForALeaseEndsWithItsReason(t *testing.T) {
	g := NewWithT(t)
	client, _ := standIn(t, noneFree)
	aborted, abort := context.WithCancelCause(t.Context())
	abort(errAborted)
	g.Expect(client.acquire(aborted, "gce-project")).Error().To(MatchError(errAborted))

	client.wait = 5 * time.Millisecond
	g.Expect(client.acquire(t.Context(), "gce-project")).Error().To(MatchError(
		"no gce-project from Boskos: gave up after 5ms; the last answer: status 404, no available resource"))

	client, calls := standIn(t, answer{http.StatusBadRequest, "no such type"})
	g.Expect(client.acquire(t.Context(), "gce-projetc")).Error().To(MatchError(ContainSubstring("no such type")))
	g.Expect(calls()).To(HaveLen(1))
}

func TestAnUnknownTypeIsNotAwaitedButANewDynamicOneIs(t *testing.T) {
	g := NewWithT(t)
	unknown := answer{http.StatusNotFound, `Acquire failed: resource type "project" does not exist`}
	client, calls := standIn(t, unknown)
	g.Expect(client.acquire(t.Context(), "project")).Error().To(MatchError(ContainSubstring("no resource of that type; check --lease")))
	g.Expect(calls()).To(HaveLen(2))

	client, _ = standIn(t, unknown, noneFree, answer{http.StatusOK, `{"name":"p-7"}`})
	leased, err := client.acquire(t.Context(), "project")
	g.Expect(err).To(Succeed())
	leased.release()
}
