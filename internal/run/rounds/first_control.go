package rounds

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Watch is one of the profile's, with what its first controls have shown of the operator.
type Watch struct {
	*fixture.Watch
	// Model is the first control that is made while the operator runs. Its children show those that any control will get.
	Model *fixture.Object
	// shared is the control that probes edit. Under a fixed name there is none while a scenario runs.
	shared *fixture.Object

	answersCreations, answersEdits bool
	// usualChildren are the resources of which both first controls got a child.
	usualChildren []schema.GroupResource
	// companionSigns says how far the first control's companions have got, in their order.
	companionSigns []sets.Set[string]
	// creationTook and editTook are the times to the working state. reaction is that to the first write for the latest probe.
	creationTook, editTook, reaction, quickestReaction time.Duration

	// missing says why the watch is left out.
	missing  string
	missedIn Phase
}

// Shared returns a control that any scenario may edit, or nil under a fixed name.
func (w *Watch) Shared() *fixture.Object { return w.shared }

// AnswersCreations reports whether a new control draws a write.
func (w *Watch) AnswersCreations() bool { return w.answersCreations }

// AnswersEdits reports whether an edit of a control draws a write.
func (w *Watch) AnswersEdits() bool { return w.answersEdits }

func (w *Watch) observe(reaction time.Duration) {
	w.reaction, w.quickestReaction = reaction, min(reaction, cmp.Or(w.quickestReaction, reaction))
}

// answerTimeout is how long the operator may take over an answer that it need not give.
func (w *Watch) answerTimeout(limits policy.Pace) time.Duration {
	return limits.Window + withMargin(w.reaction)
}

// tryFirstControl takes a control to its working state and through an edit, while nothing else goes on.
func tryFirstControl(s *Stage) {
	// The operator may ignore what predates it.
	s.Watch.First.Excused, s.Objects = true, append(s.Objects, s.Watch.First)
	s.Settle()
	s.noteCompanions()
	s.bringUpModel()
	s.Until(observing)
	if !s.Watch.Spec.Passive {
		s.watchForLaterStages()
		s.Until(choosingEdit)
		s.findEdit()
	}
	if s.Watch.Model.Excused = false; !s.Watch.HasFixedName() {
		s.Watch.shared = s.Watch.Model
	}
}

// witness makes a control just before a window, in which work that comes late for it refutes the rests before. The probe does the same for an edit.
func witness(s *Stage) {
	control := s.CreateControl(fixture.Order{Alone: true})
	s.Settle()
	if s.Watch.HasFixedName() && (s.Watch.answersEdits || !s.Watch.answersCreations) {
		// No other control could be probed.
		s.Watch.shared = control
		s.yield(wish{probed: true})
		s.Watch.shared = nil
	}
}

func (s *Stage) bringUpModel() {
	watch := s.Watch
	model := s.CreateControl(fixture.Order{})
	watch.Model, model.Excused = model, true
	if s.Settle(); watch.Spec.Passive {
		return
	}
	c, first := Read(s, func(h *history.History) *history.Copy { return h.Copy(model.Token) }), watch.First.Token
	isAnswered := func(h *history.History) bool { return evidence.Reaction(h, c, c.Seq) != nil }
	needsNoEdit := func(h *history.History) bool { return evidence.Reaction(h, h.Copy(first), 0) != nil }
	deadline, edited := s.Journal.Now()+s.Limits().Timeout, false
	for timeout := s.Limits().Window / 2; !s.Await("a first write for "+model.Path(), min(timeout, deadline-s.Journal.Now()), isAnswered); timeout *= 2 {
		if s.Journal.Now() >= deadline {
			s.GiveUp(Read(s, func(h *history.History) string { return evidence.Ignored(h, c) }))
		}
		// It may ignore a creation. An edit could cost the control its working state, so that is the last resort.
		if !Read(s, needsNoEdit) {
			s.Edit(model)
			edited = true
		}
	}
	s.Settle()
	watch.answersCreations = !edited || Read(s, needsNoEdit)
	s.requireWorking(model)
}

func (s *Stage) requireWorking(control *fixture.Object) {
	if broken := s.AwaitWorking(control, s.Limits().Timeout); broken != "" {
		s.GiveUp(broken + s.inItsOwnWords(control))
	}
}

// AwaitWorking says why a control is not in its working state after the limit, or returns "".
func (s *Stage) AwaitWorking(control *fixture.Object, limit time.Duration) (broken string) {
	s.Await(control.Path()+" to reach its working state", limit, func(h *history.History) bool {
		broken = evidence.Working(h, h.Copy(control.Token))
		return broken == ""
	})
	return broken
}

// watchForLaterStages is for a kind with a status, whose work often comes in stages. Learning of those now saves running every check twice.
func (s *Stage) watchForLaterStages() {
	watch, window := s.Watch, s.Limits().Window
	c := Read(s, func(h *history.History) *history.Copy { return h.Copy(watch.Model.Token) })
	hasStatus := func(*history.History) bool { return c.Self.Latest().NotWorking != ledger.NoStatus }
	if !Read(s, hasStatus) && watch.HasStatusSubresource() {
		s.Await("a status on "+watch.Model.Path(), 2*window, hasStatus)
	}
	if s.writesStatus() {
		s.requireWorking(watch.Model)
		s.Sleep("later stages of the work on "+watch.Model.Path(), window)
		s.requireWorking(watch.Model)
	}
	watch.creationTook = s.timeTaken(c)
	watch.usualChildren = Read(s, func(h *history.History) []schema.GroupResource {
		ofFirst := createdResources(h, h.Copy(watch.First.Token))
		return slices.DeleteFunc(createdResources(h, c), func(resource schema.GroupResource) bool {
			return watch.HasFixedName() || !slices.Contains(ofFirst, resource)
		})
	})
}

func (s *Stage) writesStatus() bool {
	return Read(s, func(h *history.History) bool { return evidence.AnswersForStatus(h, s.Watch.Index) })
}

func createdResources(h *history.History, c *history.Copy) (resources []schema.GroupResource) {
	for _, member := range c.Members {
		if IsChild(h, member) && !member.Shared && !slices.Contains(resources, member.GroupResource()) {
			resources = append(resources, member.GroupResource())
		}
	}
	return resources
}

// timeTaken is that from a control's last input to its first answer, or to its working state if that came later.
func (s *Stage) timeTaken(c *history.Copy) time.Duration {
	return Read(s, func(h *history.History) (took time.Duration) {
		input := c.LastInputBefore(h.Last.Seq + 1)
		if answer := evidence.Reaction(h, c, input.Entry.Began); answer != nil {
			took = max(time.Millisecond, answer.At-input.At)
			s.Watch.observe(took)
		}
		for version := c.Self.Latest(); version.Previous != nil; version = version.Previous {
			if version.NotWorking == "" && version.Previous.NotWorking != "" {
				return max(took, version.At-input.At)
			}
		}
		return took
	})
}

// maxIgnoredFields bounds the search for a field that the operator acts on, within the sample and again beyond it.
const maxIgnoredFields = 4

// findEdit settles on the first field whose edit changes a child, or else anything, and which keeps the control in its working state.
func (s *Stage) findEdit() {
	watch := s.Watch
	if watch.Editor.Named {
		if _, broken := s.tryEditor(s.Limits().Timeout); broken != "" {
			s.GiveUp(fmt.Sprintf("after an edit of %s, %s%s", watch.Editor.Path.Kubectl(), broken, s.inItsOwnWords(watch.Model)))
		}
		return
	}
	// An edit is seldom more work than the creation.
	timeout := min(s.Limits().Timeout, s.Limits().Window+withMargin(watch.creationTook))
	var answered, ignored []fixture.Editor
	for _, editors := range []iter.Seq2[fixture.Editor, error]{watch.Editors(s.Ctx), watch.EditorsBeyondSample(s.Ctx)} {
		before := len(answered) + len(ignored)
		for editor, err := range editors {
			s.Must(err)
			watch.Editor = editor
			switch changes, broken := s.tryEditor(timeout); {
			case broken != "":
				watch.Note("%s is not edited, since after that %s", editor.Path.Kubectl(), broken)
			case len(changes) == 0:
				ignored = append(ignored, editor)
			case len(watch.usualChildren) == 0:
				return
			case !slices.ContainsFunc(changes, func(w *history.Write) bool { return w.Part != ledger.Self }):
				answered = append(answered, editor)
			case editor.Path.Within("/metadata"):
				// A field of the spec would take it through more of its code.
				answered = slices.Insert(answered, 0, editor)
			default:
				return
			}
			s.undoEdits(timeout)
			if len(answered)+len(ignored)-before == maxIgnoredFields {
				break
			}
		}
	}
	if len(answered)+len(ignored) == 0 {
		s.GiveUp("every edit that was tried took the control out of its working state; name a field and its `values` under `change`")
	}
	watch.Editor, watch.answersEdits = slices.Concat(answered, ignored)[0], len(answered) > 0
}

// tryEditor goes through all of the field's values, as an operator may refuse to scale down.
func (s *Stage) tryEditor(timeout time.Duration) (changes []*history.Write, broken string) {
	watch := s.Watch
	c := Read(s, func(h *history.History) *history.Copy { return h.Copy(watch.Model.Token) })
	watch.answersEdits = true
	for n := 0; n < max(1, watch.Editor.Cycle()) && broken == ""; n++ {
		began := s.Journal.Seq()
		s.Edit(watch.Model)
		s.Settle()
		answered := s.Await("an answer to the edit of "+watch.Editor.Path.Kubectl(), s.Limits().Window/2+withMargin(watch.creationTook),
			func(h *history.History) bool { return evidence.Unanswered(h, c, began) == "" })
		if answered && s.writesStatus() {
			s.Sleep("later stages of that work", longPause)
		} else if answered {
			// Work that comes sooner than this could hide in the witness's round.
			s.Sleep("later stages of that work", shortPause)
		}
		broken = s.AwaitWorking(watch.Model, timeout)
		watch.answersEdits, watch.editTook = watch.answersEdits && answered, s.timeTaken(c)
		changes = append(changes, Read(s, func(h *history.History) []*history.Write {
			return slices.DeleteFunc(evidence.Responses(h, c, began), func(w *history.Write) bool { return !w.AltersSubstantially() })
		})...)
	}
	return changes, broken
}

// undoEdits replaces a control that does not recover, as when the operator has refused to scale it down.
func (s *Stage) undoEdits(timeout time.Duration) {
	model := s.Watch.Model
	s.Must(s.Factory.UndoEdits(s.Ctx, model))
	s.Settle()
	if s.AwaitWorking(model, timeout) != "" {
		s.Delete(model)
		s.bringUpModel()
	}
}
