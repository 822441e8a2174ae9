package preserve_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	label     pointer.Pointer = "/metadata/labels/handsoff.test~1other"
	unknown   pointer.Pointer = "/spec/unknown"
	finalizer                 = "handsoff.test/other"
)

// plant has the harness add fields as another controller would.
func plant(l *jt.Ledger, action ledger.Action, ref ledger.Ref, paths ...pointer.Pointer) {
	var changes []jt.Change
	for _, path := range paths {
		changes = append(changes, jt.Adds(path))
	}
	l.AddStep(ledger.Step{Action: action, Object: ref, Planted: paths}, changes...)
}

// afterPlanting has the operator change a control on which the harness has planted a field.
func afterPlanting(path pointer.Pointer, change jt.Change) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		plant(l, ledger.Plant, control, path)
		l.Patch(control, change)
	})
}

func update(ref ledger.Ref) ledger.Request { return ledger.Request{Verb: "update", Object: ref} }

func TestMetadata(t *testing.T) {
	const team pointer.Pointer = "/metadata/labels/team"
	removesLabelBy := func(managers ...string) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Store(control, jt.Adds(team), jt.By(managers...))
			l.Patch(control, jt.Removes(team))
		})
	}
	jt.Run(t, "preserve/metadata", jt.Cases{
		"dropping a planted label": {
			Steps: afterPlanting(label, jt.Removes(label)), Fields: []string{string(label)},
			Fails: "op dropped what another writer had set: label handsoff.test/other, on ConfigMap ns/control",
		},
		"changing it": {Steps: afterPlanting(label, jt.Sets(label, 1)), Fails: "op overwrote what another writer had set"},
		"keeping it":  {Steps: afterPlanting(label, jt.Adds("/metadata/labels/own")), Passes: "1 field of another writer survived 1 write"},
		"dropping two marks": {Fails: "label handsoff.test/other and 1 more", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			plant(l, ledger.Plant, control, label, "/metadata/annotations/other")
			l.Patch(control, jt.Removes(label), jt.Removes("/metadata/annotations/other"))
		})},
		"no write after the planting": {
			Skips: "not exercised: op wrote to nothing that had the other writer's marks",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				l.Patch(control)
				plant(l, ledger.Plant, control, label)
			}),
		},

		"dropping a neighbour's label": {Fails: "op dropped what other had set: label team", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(control, jt.Adds(team))
			l.Patch(control, jt.Removes(team))
		})},
		"changing a neighbour's label, which both may have a use for": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(control, jt.Adds(team))
			l.Patch(control, jt.Sets(team, 1))
		})},
		"dropping its own label, after a neighbour has removed one of that name": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(control, jt.Adds(team))
			l.NeighbourPatch(control, jt.Removes(team))
			l.Patch(control, jt.Adds(team))
			l.Patch(control, jt.Removes(team))
		})},
		"dropping a label of another field manager's": {Steps: removesLabelBy("argocd"), Fails: "op dropped what argocd had set"},
		"dropping one under its own manager's name":   {Steps: removesLabelBy(jt.Operator)},
		"dropping one with no known writer":           {Steps: removesLabelBy()},
	})
}

// The API server deletes an object in place of storing it with no finalizer, so no version shows the loss.
func TestAFinalizerThatGoesWithItsObject(t *testing.T) {
	deletion := func(held bool) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Step(ledger.Plant, control, jt.AddsFinalizer(finalizer))
			l.AddStep(ledger.Step{Action: ledger.Delete, Object: control, Held: held}, jt.Deleting)
			l.Patch(control, jt.Gone)
		})
	}
	jt.Run(t, "preserve/metadata", jt.Cases{
		"while the harness holds it":     {Steps: deletion(true), Fails: "op dropped what another writer had set: finalizer " + finalizer},
		"once the harness has let it go": {Steps: deletion(false)},
	})
}

func TestFields(t *testing.T) {
	updates := func(change jt.Change) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { l.Write(update(control), change) })
	}
	jt.Run(t, "preserve/fields", jt.Cases{
		"dropping a planted field": {Steps: afterPlanting(unknown, jt.Removes(unknown)), Fails: "op dropped what another writer had set: spec.unknown"},
		"keeping it":               {Steps: afterPlanting(unknown, jt.Sets("/spec/known", 1)), Passes: "1 field of another writer survived 1 write"},

		"an update that leaves out a field of the sample": {Steps: updates(jt.Removes("/spec/size")), Fails: "op dropped what the user had set: spec.size"},
		"one that changes it":                             {Steps: updates(jt.Sets("/spec/size", 1)), Passes: "no update dropped a field of the sample"},
		"one that leaves out a part of the status":        {Steps: updates(jt.Removes("/status/phase"))},
		"one that leaves out a zero value":                {Steps: updates(jt.Changes(ledger.Change{Op: ledger.Remove, Path: "/spec/size", Nature: ledger.Empty}))},
		"a patch that removes it":                         {Steps: func(l *jt.Ledger) { l.Patch(l.Control("control"), jt.Removes("/spec/size")) }},
		"an update that leaves out a part of what it added": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.Adds("/spec/defaults"))
			l.Write(update(control), jt.Removes("/spec/defaults/size"))
		})},
		"an update that leaves out a field of a companion": {Fails: "on ConfigMap ns/control-companion", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Write(update(l.Companion(control)), jt.Removes("/data/key"))
		})},
		"one that leaves out a field of its own child": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Write(update(l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))), jt.Removes("/data/key"))
			l.Patch(control)
		})},

		"no write after the planting": {Skips: "not exercised: op wrote to nothing that had an unknown field", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control)
			plant(l, ledger.Plant, control, unknown)
		})},
		"only a refused one": {Skips: "not exercised", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			plant(l, ledger.Plant, control, unknown)
			l.Refuse(update(control), ledger.Response{Status: http.StatusConflict})
		})},
		"nothing planted, and no write to the sample": {Skips: "op wrote to no control or companion", Steps: jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) {
			l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))
		})},
	})
}

func TestRace(t *testing.T) {
	raced := func(finish func(l *jt.Ledger, control ledger.Ref, held int)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			held := l.Send(update(control))
			plant(l, ledger.Interpose, control, label)
			finish(l, control, held)
		})
	}
	jt.Run(t, "preserve/race", jt.Cases{
		"a write that takes no heed of the version": {
			Fails: "op dropped what another writer had set between its read and its write: label handsoff.test/other",
			Steps: raced(func(l *jt.Ledger, control ledger.Ref, held int) {
				l.Store(control, jt.Removes(label))
				l.Answer(held, http.StatusOK, control)
			}),
		},
		"a conflict, and a second try": {
			Passes: "another writer got in ahead of 1 write, and lost nothing by that",
			Steps: raced(func(l *jt.Ledger, control ledger.Ref, held int) {
				l.Answer(held, http.StatusConflict, control)
				l.Write(update(control), jt.Sets("/status/phase", 1))
			}),
		},
		"a conflict, and a second try that drops what it could have read": {
			Check: "preserve/metadata", Fails: "op dropped what another writer had set: label",
			Steps: raced(func(l *jt.Ledger, control ledger.Ref, held int) {
				l.Answer(held, http.StatusConflict, control)
				l.Write(update(control), jt.Removes(label))
			}),
		},
		"two writes from one read, of which the second takes no heed": {
			Fails: "between its read and its write",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				plant(l, ledger.Interpose, control, "/metadata/labels/first")
				l.Patch(control, jt.Adds("/metadata/annotations/own"))
				plant(l, ledger.Interpose, control, label)
				l.Patch(control, jt.Removes("/metadata/labels/first"), jt.Removes(label))
			}),
		},
		"no write after the edit": {
			Skips: "not exercised: op wrote nothing after the edit",
			Steps: raced(func(l *jt.Ledger, control ledger.Ref, held int) {
				l.Answer(held, http.StatusOK, control)
				l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			}),
		},
		"a write after another control's edit": {Steps: raced(func(l *jt.Ledger, control ledger.Ref, held int) {
			l.Answer(held, http.StatusOK, control)
			l.Step(ledger.Edit, l.Control("immutable"), jt.Sets("/data/key", 1))
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			l.Patch(control, jt.Sets("/status/phase", 1))
		})},
		"only writes that cannot be raced": {
			Skips: "not exercised: op made no update or patch",
			Steps: jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) { l.Create(jt.ConfigMap("child"), jt.OwnedBy("control")) }),
		},
		"a write that also drops what it had read": {
			Check: "preserve/metadata", Fails: "op dropped what another writer had set: label",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				plant(l, ledger.Plant, control, "/metadata/labels/earlier")
				plant(l, ledger.Interpose, control, label)
				l.Write(update(control), jt.Removes(label), jt.Removes("/metadata/labels/earlier"))
			}),
		},
	})
}

func TestOwns(t *testing.T) {
	owning := func(resource string, target func(l *jt.Ledger, control ledger.Ref) ledger.Ref) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Watches[0].Owns = []policy.Owned{{Resource: resource}}
			ref := target(l, control)
			plant(l, ledger.Plant, ref, label)
			l.Write(update(ref), jt.Removes(label))
		})
	}
	child := func(l *jt.Ledger, control ledger.Ref) ledger.Ref {
		return l.Create(jt.ConfigMap("child"), jt.OwnedBy(control.Name))
	}
	jt.Run(t, "preserve/metadata", jt.Cases{
		"a child of that resource":     {Steps: owning("configmaps", child)},
		"a child of another":           {Steps: owning("secrets", child), Warns: "on ConfigMap ns/child"},
		"a companion of that resource": {Steps: owning("configmaps", (*jt.Ledger).Companion), Fails: "on ConfigMap ns/control-companion"},
	})
}

func TestMarksOnItsOwnChildren(t *testing.T) {
	const revision pointer.Pointer = "/metadata/annotations/revision"
	child := jt.ConfigMap("child")
	withChild := func(steps func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, jt.OwnedBy(control.Name))
			steps(l, control)
		})
	}
	drop := func(l *jt.Ledger, ref ledger.Ref, paths ...pointer.Pointer) {
		plant(l, ledger.Plant, ref, paths...)
		var removals []jt.Change
		for _, path := range paths {
			removals = append(removals, jt.Removes(path))
		}
		l.Write(update(ref), removals...)
	}
	fromChild := func(paths ...pointer.Pointer) func(*jt.Ledger, ledger.Ref) {
		return func(l *jt.Ledger, _ ledger.Ref) { drop(l, child, paths...) }
	}
	putBackAndDropped := func(l *jt.Ledger) {
		l.Store(child, jt.Adds(revision), jt.By("kube-controller-manager"))
		l.Write(update(child), jt.Removes(revision))
	}
	jt.Run(t, "preserve/metadata", jt.Cases{
		"a label and an annotation": {Steps: withChild(fromChild(label, revision)), Warns: "label handsoff.test/other and 1 more, on ConfigMap ns/child"},
		"a finalizer too": {
			Steps: withChild(fromChild(label, pointer.To("metadata", "finalizers", finalizer))), Fails: "finalizer handsoff.test/other and 1 more",
			Also: []string{"preserve/metadata"},
		},
		"an unknown field too": {
			Steps: withChild(fromChild(label, unknown)), Check: "preserve/fields", Fails: "spec.unknown and 1 more", Also: []string{"preserve/metadata"},
		},
		"a label of the control": {
			Steps: withChild(func(l *jt.Ledger, control ledger.Ref) { drop(l, control, label) }), Fails: "on ConfigMap ns/control",
		},
		"a label of a child that another made": {Fails: "on ConfigMap ns/claim", Steps: withChild(func(l *jt.Ledger, _ ledger.Ref) {
			l.Store(jt.ConfigMap("claim"), jt.OwnedBy("child"))
			drop(l, jt.ConfigMap("claim"), label)
		})},
		"an annotation that comes back after each edit": {Warns: "annotation revision", Steps: withChild(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(12, time.Second, func(round int) {
				l.Step(ledger.Edit, control, jt.Sets("/data/key", round))
				putBackAndDropped(l)
			})
		})},
		"one that they fight over": {
			Fails: "each time it is put back, op takes it away again", Also: []string{"preserve/metadata", "quiet/idle"},
			Steps: withChild(func(l *jt.Ledger, _ ledger.Ref) {
				l.Repeat(80, jt.Window/20, func(int) { putBackAndDropped(l) })
			}),
		},
	})
}
