package scenarios

import (
	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var churn = []rounds.Scenario{
	{ID: "churn/related", Says: "nothing grows while related objects come and go", Run: relatedChurn},
	{ID: "churn/metadata", Says: "nothing grows while only an object's metadata changes", Run: metadataChurn},
}

// ignoredSteps is all that an operator gets which changes nothing for the churn.
const ignoredSteps = 3

// runChurn is runSeries for steps that an operator may rightly ignore.
func runChurn(s *rounds.Stage, control *fixture.Object, step func(n int)) {
	changed, alwaysAnswers := false, true
	runSeries(s, control, func(n int) bool {
		began := s.Journal.Seq()
		switch step(n); {
		case !changed:
			s.Settle()
		case alwaysAnswers:
			s.SettleUnprobed(control)
		default:
			s.SettleUnprobed()
		}
		answers := answersAfter(s, control, began)
		alwaysAnswers = alwaysAnswers && len(answers) > 0
		changed = changed || rounds.Read(s, func(*history.History) bool { return slices.ContainsFunc(answers, (*history.Write).Alters) })
		if !changed && n == ignoredSteps {
			s.Factory.Mark(ledger.Measure, control)
		}
		return changed || n < ignoredSteps
	})
}

// GitOps and backup tools rewrite their annotations all day.
func metadataChurn(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	runChurn(s, control, func(n int) { s.Must(s.Factory.ChangeMetadata(s.Ctx, control, n)) })
}

// An entry, an annotation or a child may outlive the pod that it was for.
func relatedChurn(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	related := s.Factory.RelatedTo(control, func(ref ledger.Ref, labels map[string]string) bool { return isRead(s, ref, labels) })
	evicts := wouldSeeEvictions(s, control)
	if evicts {
		s.Must(s.Factory.Observer.Track(s.Ctx, corev1.SchemeGroupVersion.WithResource("pods")))
		evicts = len(evictable(s, control, related)) > 0
	}
	if len(related.Kinds()) == 0 && !evicts {
		s.Skip(s.Operator() + " lists and watches nothing that could come and go beside a control")
	}

	// The control need not work while it selects an object that it cannot use.
	control.Excused = true
	began := s.Journal.Seq()
	present, err := related.Create(s.Ctx)
	s.Must(err)
	needsEdit := noticesOnlyWhenWoken(s, control, related, present, began)
	runChurn(s, control, func(int) {
		s.Factory.Mark(ledger.RelatedRound, control)
		s.Each(present, related.Delete)
		if evicts {
			// A disruption budget may refuse every eviction of a sample's only replica.
			s.Delete(evictable(s, control, related)...)
		}
		present, err = related.Create(s.Ctx)
		if s.Must(err); needsEdit {
			s.SettleUnprobed()
			s.Edit(control)
		}
	})
	s.Each(present, related.Delete)
	s.Settle()

	churned := related.Kinds()
	if evicts {
		churned = append(churned, "the control's own pods")
	}
	what := english.WordSeries(churned, "and")
	if what == "" {
		s.Remark(ledger.NotExercised, "no related object was accepted")
		return
	}
	s.Remark(ledger.Note, "what came and went: "+what)
	// An operator may rightly give up on a control that has lost a pod, as on a failed job.
	if broken := s.AwaitWorking(control, s.Limits().Timeout); broken != "" {
		s.Remark(ledger.NotExercised, "after "+what+" came and went, "+broken)
	}
}

// noticesOnlyWhenWoken reports whether an operator that related objects did not wake takes note of them on its next pass.
// Only then do the rounds have an edit, or what grows with each edit would be found here too.
func noticesOnlyWhenWoken(s *rounds.Stage, control *fixture.Object, related *fixture.Related, arrived []*fixture.Object, began int) bool {
	if s.Settle(); len(arrived) == 0 || len(answersAfter(s, control, began)) > 0 {
		return false
	}
	s.Edit(control)
	s.Settle()
	return slices.ContainsFunc(answersAfter(s, control, began), func(w *history.Write) bool {
		return slices.ContainsFunc(arrived, func(object *fixture.Object) bool { return slices.Contains(w.Mentions, related.OwnToken(object)) })
	})
}

// isRead reports whether one of the operator's lists or watches covers such an object.
func isRead(s *rounds.Stage, ref ledger.Ref, labels map[string]string) bool {
	version := &history.Version{Version: &ledger.Version{Object: ref, Labels: labels}}
	return rounds.Read(s, func(h *history.History) bool {
		return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Status == http.StatusOK && view.Object.GroupResource() == ref.GroupResource() && version.SelectedBy(view.Request)
		})
	})
}

// replacesPods holds the controllers that make a new pod for one that is evicted. To a Job that would be a failure.
var replacesPods = []string{"ReplicaSet", "StatefulSet", "DaemonSet"}

// wouldSeeEvictions reports whether the control has a workload whose pods run, and the operator reads that kind or pods.
func wouldSeeEvictions(s *rounds.Stage, control *fixture.Object) bool {
	return s.RunsPods() && len(s.Members(control, func(h *history.History, member *history.Object) bool {
		hasPods := member.CanRollOut() || member.Is("replicasets.apps") || member.Is("pods") && member.Part == ""
		return hasPods && slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Object.Is("pods") || view.Object.GroupResource() == member.GroupResource()
		})
	})) > 0
}

// evictable has one running pod of each owner, among those that lead back to the control alone and that someone would replace.
func evictable(s *rounds.Stage, control *fixture.Object, related *fixture.Related) (pods []*fixture.Object) {
	var owners [][]ledger.Owner
	for _, ref := range s.Members(control, func(h *history.History, member *history.Object) bool {
		pod := member.Latest()
		isOwn := member.Is("pods") && member.Part == "" && !member.Shared && !related.Made(member.Name)
		isReplaced := member.Creator == h.Operator ||
			slices.ContainsFunc(pod.Owners, func(owner ledger.Owner) bool { return slices.Contains(replacesPods, owner.Kind) })
		hasSibling := slices.ContainsFunc(owners, func(other []ledger.Owner) bool { return slices.Equal(other, pod.Owners) })
		if !isOwn || !isReplaced || hasSibling || pod.Deleting || pod.Fields["status.phase"] != string(corev1.PodRunning) {
			return false
		}
		owners = append(owners, pod.Owners)
		return true
	}) {
		pods = append(pods, s.Find(ref))
	}
	return pods
}
