package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// heartbeatsMissed is how many a run must miss to be taken for dead.
const heartbeatsMissed = 4

// Clean sweeps after every run that has ended, spares those that are alive, and says which was which.
func Clean(ctx context.Context, client *kube.Client, say func(line string)) (found bool, err error) {
	homes, err := client.Typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: homeLabel, FieldSelector: "status.phase=Active"})
	if err != nil {
		return false, fmt.Errorf("looking for runs: %w", err)
	}
	var failures []error
	for _, home := range homes.Items {
		if home.Labels[homeLabel] != home.Name {
			// Someone has copied the label.
			continue
		}
		found = true
		run := New(client, home.Name)
		alive, err := run.alive(ctx)
		if err == nil && !alive {
			err = run.Sweep(ctx)
		}
		switch {
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", home.Name, err))
		case alive:
			say(home.Name + ": still running, so left alone")
		default:
			say(home.Name + ": removed; its namespaces may take a while to go")
		}
	}
	return found, errors.Join(failures...)
}

// alive waits for a heartbeat, since this machine's clock need not agree with that of the run's.
func (i *Inventory) alive(ctx context.Context) (bool, error) {
	if _, err := i.leases().Get(ctx, keptName, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return false, err
	}
	options := metav1.ListOptions{FieldSelector: "metadata.name=" + heartbeatName}
	now, err := i.leases().List(ctx, options)
	if err != nil {
		return false, err
	}
	options.ResourceVersion = now.ResourceVersion
	heartbeats, err := i.leases().Watch(ctx, options)
	if err != nil {
		return false, err
	}
	defer heartbeats.Stop()
	select {
	case event, open := <-heartbeats.ResultChan():
		if !open || event.Type == watch.Error {
			return false, errors.New("the watch for its heartbeat broke off; try again")
		}
		return true, nil
	case <-time.After(heartbeatsMissed * heartbeatInterval):
		return false, nil
	}
}
