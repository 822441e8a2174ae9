package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// clockTraits act on timers that only a moved clock fires, or could be harmed by one. The latter exit if they are.
var clockTraits = map[string]trait{
	"sweeps-decoys":     {excluded: when(exists, every(6*time.Hour, onTimer(stamp)))},
	"keeps-a-diary":     {matched: every(10*time.Minute, onTimer(noteVisit(0)))},
	"keeps-a-log":       {matched: every(6*time.Hour, onTimer(noteVisit(0)))},
	"loops-when-old":    {matched: afterStamp(2*time.Hour, every(time.Second, onTimer(toggle)))},
	"patches-hourly":    {matched: every(time.Hour, patchNothing)},
	"piles-up-children": {matched: every(time.Hour, onTimer(generateChild))},
	"spins-on-reads":    {matched: every(0, doNothing)},
	"spins":             {matched: spin},

	// These are harmless.
	"sweeps-matches":      {matched: every(6*time.Hour, onTimer(stamp))},
	"keeps-a-short-diary": {matched: every(10*time.Minute, onTimer(noteVisit(100)))},
	"polls":               {matched: every(time.Minute, doNothing)},
	"throttles-itself":    {start: throttle},
	"lets-changes-rest":   {matched: afterLastChange(20*time.Second, stamp), unstamped: true},
	"checks-the-age":      {matched: checkAge, unstamped: true},
	"renews-certificates": {matched: renewCertificate},
	"holds-a-lease":       {start: leadOrExit},
	"waits-for-a-child":   {matched: on(created, withDeadline(runChild))},
	"waits-for-a-server":  {matched: on(created, withDeadline(askServer))},
}

// spin is as a work queue whose item puts itself back, and is served from a cache.
func spin(_ context.Context, o *operator, e event) error {
	object := e.DeepCopy()
	if _, spinning := o.memory.LoadOrStore("spinning", true); !spinning {
		go func() {
			for {
				hash(object)
			}
		}()
	}
	return nil
}

func doNothing(context.Context, *operator, event) error { return nil }

// noteVisit keeps so many times, or with 0 all of them.
func noteVisit(kept int) hook {
	return func(ctx context.Context, o *operator, e event) error {
		visits := append(strings.Fields(o.annotation(e.Unstructured, "visits")), time.Now().UTC().Format(time.RFC3339))
		if kept > 0 {
			visits = visits[max(0, len(visits)-kept):]
		}
		return o.annotate(ctx, e.Unstructured, "visits", strings.Join(visits, " "))
	}
}

func throttle(_ context.Context, o *operator) (err error) {
	config := rest.CopyConfig(o.config)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(2, 1)
	o.Client, err = client.New(config, client.Options{})
	o.trustsEvents = true
	return err
}

// afterLastChange waits for the content to have stayed as it is.
func afterLastChange(rest time.Duration, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		seen, _ := o.memory.LoadOrStore(string(e.GetUID())+hash(e.Unstructured), time.Now())
		if left := rest - time.Since(seen.(time.Time)); left > 0 && o.annotation(e.Unstructured, "hash") != hash(e.Unstructured) {
			o.requeue(e, left)
			return nil
		}
		return act(ctx, o, e)
	}
}

// checkAge goes by creationTimestamp. It lets an object be for three seconds, and takes one that is not new when it arrives for broken clocks.
func checkAge(ctx context.Context, o *operator, e event) error {
	age := time.Since(e.GetCreationTimestamp().Time)
	if age < 0 || e.kind == created && age > 20*time.Second {
		log.Fatalf("%s arrived with an age of %s", e.GetName(), age)
	}
	if left := 3*time.Second - age; left > 0 {
		o.requeue(e, left)
		return nil
	}
	return stamp(ctx, o, e)
}

// renewCertificate makes a new one each day, which must be valid by the API server's clock.
func renewCertificate(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "certificate")
	if old, err := cert.ParseCertsPEM([]byte(o.stored(ctx, child, "ca.crt"))); err == nil {
		if left := time.Until(old[0].NotBefore.Add(24 * time.Hour)); left > 0 {
			o.requeue(e, left)
			return nil
		}
	}
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	made, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "faulty"}, key)
	if err != nil {
		return err
	}
	witness := newObject("v1", "ConfigMap", e.GetNamespace(), child.GetName()+"-clock")
	witness.SetOwnerReferences(child.GetOwnerReferences())
	if err := o.Create(ctx, witness, client.DryRunAll); err != nil {
		return err
	}
	if witness.GetCreationTimestamp().Time.Before(made.NotBefore) {
		log.Fatalf("a certificate from %s is not yet valid for the API server", made.NotBefore)
	}
	encoded, _ := cert.EncodeCertificates(made)
	o.requeue(e, 24*time.Hour)
	return o.store(ctx, child, map[string]any{"ca.crt": string(encoded)})
}

func leadOrExit(ctx context.Context, o *operator) error {
	return o.awaitElection(ctx, func() { log.Fatal("leader election lost") })
}

// awaitElection has controller-runtime's default times.
func (o *operator) awaitElection(ctx context.Context, lost func()) error {
	leading := make(chan struct{})
	go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: "default", Name: "faulty"}, Client: kubernetes.NewForConfigOrDie(o.config).CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: rand.Text()},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(leading) },
			OnStoppedLeading: lost,
		},
	})
	<-leading
	return nil
}

// withDeadline gives another party, which takes a fraction of that, two seconds of this program's time.
func withDeadline(ask func(context.Context) error) hook {
	return func(ctx context.Context, _ *operator, _ event) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if err := ask(ctx); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			log.Fatalf("no answer: %v", err)
		}
		return nil
	}
}

func runChild(ctx context.Context) error { return exec.CommandContext(ctx, "sleep", "0.3").Run() }

func askServer(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint("http://", os.Getenv("FAULTY_SERVER")), nil)
	if err != nil {
		return err
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return answer.Body.Close()
}
