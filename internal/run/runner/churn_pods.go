package runner

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

var (
	// replacesPods holds the controllers that make a new pod for one that is evicted. To a Job that would be a failure.
	replacesPods = []string{"ReplicaSet", "StatefulSet", "DaemonSet"}
	// showsPods holds the kinds in which an operator can see a pod being replaced.
	showsPods = append([]string{"Pod", "Deployment"}, replacesPods...)
)

// evictor takes a control's pods away, as a drain or an autoscaler does.
type evictor struct {
	stage   *stage
	control *fixture.Object
	related *fixture.Related
	// active says that it has pods that get replaced, and that the operator can tell.
	active bool
}

func (s *stage) newEvictor(control *fixture.Object, related *fixture.Related) (*evictor, error) {
	e := &evictor{stage: s, control: control, related: related}
	podsRun := s.factory.HasNodes || s.env.Profile.Cluster.Node == profile.SimulatedNode
	if !podsRun || !history.Read(s.journal, e.wouldShow) {
		return e, nil
	}
	if err := s.factory.Observer.Track(s.ctx, corev1.SchemeGroupVersion.WithResource("pods")); err != nil {
		return nil, err
	}
	// The working state need not wait for pods.
	e.active = s.wait.within(s.lookout(), func(h *history.History, _ time.Duration) string {
		if len(e.running(h)) == 0 {
			return stillOpen
		}
		return ""
	}) == ""
	return e, nil
}

// wouldShow reports whether the control has a workload, and the operator reads that kind or pods.
func (e *evictor) wouldShow(h *history.History) bool {
	return slices.ContainsFunc(h.Copy(e.control.Token).Members, func(member *history.Object) bool {
		hasPods := slices.Contains(showsPods, h.Kind(member.Ref)) && (!member.Is("pods") || member.Part == "")
		return hasPods && slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Object.Is("pods") || view.Object.GroupResource() == member.GroupResource()
		})
	})
}

// running lists the pods that lead back to the control alone, and that someone would replace. The oldest comes first.
func (e *evictor) running(h *history.History) (pods []*history.Object) {
	for _, member := range h.Copy(e.control.Token).Members {
		isOwn := member.Is("pods") && member.Part == "" && !member.Shared && !e.related.Made(member.Name)
		if !isOwn || !member.Exists() || member.Latest().Deleting || phaseOf(member) != corev1.PodRunning {
			continue
		}
		hasController := slices.ContainsFunc(member.Latest().Owners, func(owner ledger.Owner) bool { return slices.Contains(replacesPods, owner.Kind) })
		if hasController || member.Creator == h.Operator {
			pods = append(pods, member)
		}
	}
	slices.SortFunc(pods, func(a, b *history.Object) int { return a.Latest().Seq - b.Latest().Seq })
	return pods
}

func phaseOf(pod *history.Object) corev1.PodPhase {
	return corev1.PodPhase(pod.Latest().Fields["status.phase"])
}

// replace evicts the oldest pod of each owner, and waits until that owner runs another in its place.
func (e *evictor) replace() error {
	if !e.active {
		return nil
	}
	s := e.stage
	before := history.Read(s.journal, func(h *history.History) (versions []*history.Version) {
		for _, pod := range e.running(h) {
			versions = append(versions, pod.Latest())
		}
		return versions
	})
	var evicted []*history.Version
	for _, pod := range before {
		if !slices.ContainsFunc(evicted, func(other *history.Version) bool { return slices.Equal(other.Owners, pod.Owners) }) {
			evicted = append(evicted, pod)
		}
	}
	if err := concurrently.Each(evicted, e.evict); err != nil {
		return err
	}
	missing := s.wait.within(s.timeout(), func(h *history.History, _ time.Duration) string {
		newcomers := slices.DeleteFunc(e.running(h), func(pod *history.Object) bool {
			return slices.ContainsFunc(before, func(old *history.Version) bool { return old.UID == pod.Latest().UID })
		})
		if len(newcomers) < len(evicted) {
			return fmt.Sprintf("an evicted pod of %s was not replaced", e.control.Path())
		}
		return ""
	})
	if missing != "" {
		e.active = false
		s.journal.Remark(s.id.Check, ledger.Note, missing+", so no more were evicted")
	}
	return nil
}

// evict deletes the pod, since a disruption budget may refuse every eviction of a sample's only replica.
func (e *evictor) evict(pod *history.Version) error {
	object, err := e.stage.factory.Find(pod.Object)
	if err != nil {
		return err
	}
	return e.stage.factory.Delete(e.stage.ctx, object)
}
