package runner

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/image"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/sink"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/launcher"
)

// actor is the operator under test or a neighbour, with the recorder that is its only way to the cluster.
type actor struct {
	profile.Operator
	launcher launcher.Launcher
	// recorder runs where the operator does: in this process, or in a pod.
	recorder interface {
		Endpoint() recorder.Endpoint
		EndWatch(request int)
		Flush(ctx context.Context)
		Disconnect(ctx context.Context)
		Close() error
	}
	downtime downtime
}

// startRecorders runs while the objects are seeded, and returns once the cluster is ready too.
func (r *run) startRecorders() error {
	var group errgroup.Group
	group.Go(func() error {
		err := r.provider.Ready(r.ctx)
		if err == nil {
			r.end(ledger.ClusterUp, nil)
		}
		return r.abortOn(blame(ledger.ClusterUp, err))
	})
	group.Go(func() error {
		site, err := r.outpostSite()
		if err == nil {
			err = each(r.actors, func(a *actor) error { return r.startRecorder(a, site) })
		}
		return r.abortOn(blame(ledger.OperatorDeployed, err))
	})
	return group.Wait()
}

func (r *run) startRecorder(a *actor, site podrecorder.Site) error {
	taker := &sink.Intake{Endangers: judge.Endangers, Operator: a.Name, Observer: r.maker.Observer, Inventory: r.maker.Inventory, Fail: r.abort}
	if a == r.actors[0] {
		taker.Disturb = r.disturbers.disturb
	}
	keeper := downtimeKeeper{Keeper: taker, actor: a, journal: r.journal}
	if !a.InCluster() {
		started, err := recorder.Start(recorder.Config{
			Upstream: r.access.Admin, AuditPrefix: r.auditPrefix(), Keeper: keeper, Tokens: r.maker.Tokens,
			ErrorLog: log.New(r.host.Logs.Open("recorder"), "", log.LstdFlags),
		})
		if err == nil {
			a.recorder = started
		}
		return err
	}
	deployed, err := podrecorder.Deploy(r.ctx, site, a.Name, podrecorder.Config{
		Keeper: keeper, TokenPrefix: r.maker.Tokens.Prefix(), AuditPrefix: r.auditPrefix(),
		Lost: func(cause string) { r.journal.Record(ledger.Entry{Gap: &ledger.Gap{Operator: a.Name, Cause: cause}}) },
	})
	if err == nil {
		a.recorder = deployed
	}
	return err
}

func (r *run) needsRecorderImage() bool {
	return r.profile.Cluster.RecorderImage == "" && slices.ContainsFunc(r.profile.Operators(), profile.Operator.InCluster)
}

// outpostSite makes what the recorders' pods need, if there are to be any.
func (r *run) outpostSite() (site podrecorder.Site, err error) {
	site = podrecorder.Site{Client: r.maker.Client, Host: r.host, Cluster: r.access, Image: r.profile.Cluster.RecorderImage}
	if !slices.ContainsFunc(r.profile.Operators(), profile.Operator.InCluster) {
		return site, nil
	}
	if site.Namespace, err = r.maker.Home(r.ctx); err != nil || !r.needsRecorderImage() {
		return site, err
	}
	if site.Architecture, err = r.architecture(); err != nil {
		return site, err
	}
	built, err := r.recorderImages.build(r.ctx, site.Architecture, r.host.Dir)
	if err == nil {
		site.Image, err = r.access.Images.Publish(r.ctx, "handsoff-recorder", built)
	}
	return site, err
}

// architecture prefers this machine's, for which nothing has to be compiled.
func (r *run) architecture() (string, error) {
	nodes, err := r.maker.Client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).
		List(r.ctx, metav1.ListOptions{LabelSelector: corev1.LabelOSStable + "=linux"})
	if err != nil {
		return "", fmt.Errorf("listing the nodes: %w", err)
	}
	chosen := ""
	for _, node := range nodes.Items {
		if chosen != runtime.GOARCH {
			chosen = node.Labels[corev1.LabelArchStable]
		}
	}
	// A cluster that grows from nothing has no node yet.
	return cmp.Or(chosen, runtime.GOARCH), nil
}

// images maps an architecture to the recorder's image for it. Its users come one after another.
type images map[string]v1.Image

func (i images) build(ctx context.Context, architecture, dir string) (built v1.Image, err error) {
	if i[architecture] == nil {
		i[architecture], err = image.OfSelf(ctx, architecture, dir)
	}
	return i[architecture], err
}
