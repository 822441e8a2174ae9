package kept

import (
	"context"
	"errors"
	"reflect"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
)

// serviceName and socketFile are also those of a daemon that an earlier release has left running.
// The service is the daemon's exported methods. It answers the one run, or the one `handsoff clean`, that holds the lock.
const serviceName = "Keeper"

// Borrow waits for the cluster, and removes what the last run left in it, but for the CRDs that this one wants too.
func (d *daemon) Borrow(request Request, loan *Loan) error {
	if !reflect.DeepEqual(request.Spec, d.Spec) {
		return nil
	}
	select {
	case <-d.up:
		state, kept := d.firstStateWith(request.CRDs)
		*loan = d.loan
		loan.CRDs = kept
		d.cluster.Clock.Rewind()
		return d.cluster.Restore(d.life, state)
	case <-d.life.Done():
		return context.Cause(d.life)
	}
}

// Watch returns only when the cluster has ended.
func (d *daemon) Watch(rpccall.None, *rpccall.None) error {
	<-d.life.Done()
	return context.Cause(d.life)
}

// PublishLogs writes those of the control plane into a folder.
func (d *daemon) PublishLogs(dir string, _ *rpccall.None) error { return d.host.Logs.Publish(dir) }

// Stop returns once the cluster and its files are gone.
func (d *daemon) Stop(rpccall.None, *rpccall.None) error {
	d.stop(errors.New("the kept cluster was stopped"))
	<-d.down
	return nil
}
