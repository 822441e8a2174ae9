package kept

import (
	"context"
	"errors"
	"reflect"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
)

// serviceName and socketFile are also those of a daemon that an earlier release has left running.
const serviceName = "Keeper"

// service answers the one run, or the one `handsoff clean`, that holds the lock.
type service struct{ *daemon }

// Borrow waits for the cluster, and removes what the last run left in it, but for the CRDs that this one wants too.
func (s service) Borrow(request Request, loan *Loan) error {
	if !reflect.DeepEqual(request.Spec, s.Spec) {
		return nil
	}
	select {
	case <-s.up:
		state, kept := s.firstStateWith(request.CRDs)
		*loan = s.loan
		loan.CRDs = kept
		s.cluster.Clock.Rewind()
		return s.cluster.Restore(s.life, state)
	case <-s.life.Done():
		return context.Cause(s.life)
	}
}

// Watch returns only when the cluster has ended.
func (s service) Watch(rpccall.None, *rpccall.None) error {
	<-s.life.Done()
	return context.Cause(s.life)
}

// PublishLogs writes those of the control plane into a folder.
func (s service) PublishLogs(dir string, _ *rpccall.None) error { return s.logs.Publish(dir) }

// Stop returns once the cluster and its files are gone.
func (s service) Stop(rpccall.None, *rpccall.None) error {
	s.stop(errors.New("the kept cluster was stopped"))
	<-s.down
	return nil
}
