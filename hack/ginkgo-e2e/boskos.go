//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

// boskos makes the three calls that a lease takes. Boskos's own client would bring in Prow and the AWS SDK.
type boskos struct {
	url, owner string
	// wait bounds the time for a resource to become free.
	wait, retry, heartbeat time.Duration
}

const requestTimeout = 30 * time.Second

func newBoskos(url string) boskos {
	return boskos{
		url: strings.TrimSuffix(url, "/"), owner: cmp.Or(os.Getenv("JOB_NAME"), "handsoff"),
		wait: 15 * time.Minute, retry: 3 * time.Second, heartbeat: time.Minute,
	}
}

// lease is a cloud project or account that is held until release.
type lease struct {
	// environment points kops and the cloud's own tools at it.
	environment []string
	release     func()
}

type resource struct {
	Name     string            `json:"name"`
	UserData map[string]string `json:"userdata"`
}

func (b boskos) acquire(ctx context.Context, kind string) (lease, error) {
	log.Printf("asking Boskos for a free %s", kind)
	leased, err := b.awaitFree(ctx, kind)
	if err != nil {
		return lease{}, fmt.Errorf("no %s from Boskos: %w", kind, err)
	}
	log.Printf("leased %s", leased.Name)

	release := b.hold(leased.Name)
	environment, err := leased.environment(kind)
	if err != nil {
		release()
		return lease{}, err
	}
	return lease{environment: environment, release: release}, nil
}

func (b boskos) awaitFree(ctx context.Context, kind string) (leased resource, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, b.wait, fmt.Errorf("gave up after %s", b.wait))
	defer cancel()
	// The id keeps this job's place in the queue from one try to the next.
	query := url.Values{"type": {kind}, "state": {"free"}, "dest": {"busy"}, "request_id": {rand.Text()}}
	wasUnknown := false
	for {
		body, err := b.post("acquire", query)
		if err == nil {
			return leased, json.Unmarshal(body, &leased)
		}
		refused, isRefusal := errors.AsType[refusal](err)
		if isRefusal && refused.final() {
			return leased, err
		}
		// Boskos also calls a dynamic type unknown in answer to the request that makes its first resource.
		if wasUnknown && refused.unknownType(kind) {
			return leased, fmt.Errorf("it has no resource of that type; check --lease against its config (%w)", err)
		}
		wasUnknown = refused.unknownType(kind)
		select {
		case <-ctx.Done():
			return leased, fmt.Errorf("%w; the last answer: %w", context.Cause(ctx), err)
		case <-time.After(b.retry):
		}
	}
}

// hold sends heartbeats, also through an abort: the janitor must not meet a cluster that is being deleted.
func (b boskos) hold(name string) (release func()) {
	stop := make(chan struct{})
	stopped := inBackground(func() {
		for !within(b.heartbeat, stop) {
			if _, err := b.post("update", url.Values{"name": {name}, "state": {"busy"}}); err != nil {
				log.Printf("renewing the lease of %s: %v", name, err)
			}
		}
	})
	return func() {
		close(stop)
		<-stopped
		if _, err := b.post("release", url.Values{"name": {name}, "dest": {"dirty"}}); err != nil {
			log.Printf("%s stays leased until Boskos reaps it: %v", name, err)
			return
		}
		log.Printf("released %s", name)
	}
}

// post takes no context, since a call that is given up may still lease something.
func (b boskos) post(verb string, query url.Values) ([]byte, error) {
	query.Set("owner", b.owner)
	response, err := (&http.Client{Timeout: requestTimeout}).Post(b.url+"/"+verb+"?"+query.Encode(), "", nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, refusal{response.StatusCode, strings.TrimSpace(string(body))}
	}
	return body, err
}

type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return fmt.Sprintf("status %d, %.200s", r.status, r.text) }

// final is false for 404, which is how Boskos says that nothing is free.
func (r refusal) final() bool {
	return r.status != http.StatusNotFound && r.status < http.StatusInternalServerError
}

// unknownType reads the text, as the status is the same as when nothing is free.
func (r refusal) unknownType(kind string) bool {
	return r.status == http.StatusNotFound && strings.Contains(r.text, fmt.Sprintf("resource type %q does not exist", kind))
}

// environment follows Boskos in taking a type that ends in aws-account for one. Any other is a GCP project.
func (r resource) environment(kind string) ([]string, error) {
	if !strings.HasSuffix(kind, "aws-account") {
		return []string{"HANDSOFF_KOPS_PROJECT=" + r.Name, "CLOUDSDK_CORE_PROJECT=" + r.Name}, nil
	}
	id, secret := r.UserData["access-key-id"], r.UserData["secret-access-key"]
	if id == "" || secret == "" {
		return nil, fmt.Errorf("the account %s has no access-key-id and secret-access-key in its Boskos user data", r.Name)
	}
	return []string{"AWS_ACCESS_KEY_ID=" + id, "AWS_SECRET_ACCESS_KEY=" + secret, "AWS_SESSION_TOKEN="}, nil
}
