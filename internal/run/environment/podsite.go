package environment

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/cluster/image"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
)

// podSite makes what the recorders' pods need, if there are to be any.
func (e *Environment) podSite(ctx context.Context) (site podrecorder.Site, err error) {
	site = podrecorder.Site{Client: e.Factory.Client, Host: e.Host, Cluster: e.Access, Image: e.Profile.Cluster.RecorderImage}
	if !slices.ContainsFunc(e.Profile.Programs(), profile.Operator.InCluster) {
		return site, nil
	}
	if site.Namespace, err = e.Factory.Home(ctx); err != nil || site.Image != "" {
		return site, err
	}
	if site.Architecture, err = e.architecture(ctx); err != nil {
		return site, err
	}
	built, err := image.OfSelf(ctx, site.Architecture, e.Host.Dir)
	if err == nil {
		site.Image, err = e.Access.Images.Publish(ctx, "handsoff-recorder", built)
	}
	return site, err
}

// architecture prefers this machine's, for which nothing has to be compiled.
func (e *Environment) architecture(ctx context.Context) (string, error) {
	nodes, err := e.Factory.Client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).
		List(ctx, metav1.ListOptions{LabelSelector: corev1.LabelOSStable + "=linux"})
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
