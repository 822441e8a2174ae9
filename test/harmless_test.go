package test

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"
)

var (
	exitChecks  = []string{"scope/unmatched", "residue/unmatched", "residue/marks"}
	decoyChecks = append([]string{"scope/preexisting", "scope/created", "scope/updated", "scope/deleted", "scope/children", "scope/restart"}, exitChecks...)
	writeChecks = strings.Fields("size/growth size/large-input quiet/per-change quiet/slow-rounds preserve/metadata preserve/fields preserve/race " +
		"residue/deleted restart/unchanged restart/catch-up")
	// unexercised are so for an operator that is cluster-admin and reads no Secret.
	unexercised = []string{"secret/writes", "secret/logs", "rbac/refused"}
	// alwaysApply are the families that need neither children nor options.
	alwaysApply = strings.Fields("scope size quiet preserve residue restart")
)

// behaviour is behaviour that no check may fail.
type behaviour struct {
	scenario
	// Every check passes but these, of which warned also has those that are not exercised. size/neighbours is skipped where there are none.
	warned, mayWarn, skipped []string
	// tidy says that it leaves no mark on a former match, for which residue/marks would warn.
	tidy bool
	// shows must be in the console's verbose output.
	shows string
}

var behaviours = map[string]behaviour{
	"takes 3 s to start, with reviews, dry runs and conflicts": {scenario: scenario{with: "slow-start,reviews,dry-runs,conflicts"}},
	"has children, also in another namespace":                  {scenario: scenario{with: "child,remote-child,applies-at-start"}, warned: []string{"residue/deleted", "residue/unmatched"}, shows: "which has no owner"},
	"has a finalizer, replaces a child, works in stages, and writes on every pass": {
		scenario: scenario{with: "finalizer,replaces-child,works-in-stages,writes-every-pass"},
		// On a busy machine its last passes come so late that they may be a timer's.
		warned: []string{"resync/unchanged"}, mayWarn: []string{"quiet/idle", "events/idle"},
	},
	"rebuilds a child that it declares its own": {
		scenario: scenario{with: "rebuilds-child", watches: "{sample: configmap.yaml, owns: [{resource: configmaps, reason: generated}], " + labelFilter + "}"},
		shows:    "exception     owns: configmaps (generated)",
	},
	"gathers its inputs in one object, beside a fixed companion": {
		scenario: scenario{with: "gathers-inputs", watches: "{sample: with-settings.yaml, " + labelFilter + "}"},
		// The one child is there before any quota.
		warned: []string{"failure/quota"}, shows: "where it carried the large input",
	},
	"filters on the server": {scenario: scenario{with: "server-filter"}, shows: "6 decoys outside its selectors"},
	"removes its own marks late, and writes what `allow` lists": {scenario: scenario{
		with: "tidies-up,labels-namespace", more: "allow: [{resource: namespaces, name: handsoff-*, verbs: [patch], reason: in use}]",
	}, tidy: true, shows: `allow: {resource: namespaces, name: "handsoff-*", verbs: [patch]} (in use)`},
	"keeps a capped history, a counter and a small snapshot": {scenario: scenario{with: "capped-history,counter,small-snapshot"}},
	"posts Events about decoys": {
		scenario: scenario{with: "posts-events"}, shows: "posted an Event about it",
		warned: []string{"scope/created", "scope/updated", "scope/deleted", "scope/children", "scope/restart"},
	},
	"filters ConfigMaps and patches Deployments, which their controller acts on": {scenario: scenario{
		with: "restarts-workload", watches: "{sample: workload.yaml, change: /data/greeting, " + labelFilter + "}", more: "cluster: {controllers: [deployment]}",
	}, tidy: true, warned: []string{"restart/catch-up"}, shows: "was edited while it was down"},
	"runs beside a network plugin that annotates every pod": {
		scenario: scenario{
			flags: labelFlag + " --resource=pods.v1.", watches: "{sample: pod.yaml, " + labelFilter + "}",
			more: "neighbours: [{name: cni, command: [faulty, --resource=pods.v1., --prefix=cni.example]}]\nbystanders: [dump.yaml]",
		},
		skipped: []string{"size/large-input"}, shows: "29 bystanders delivered",
	},
	"has a declared heartbeat": {scenario: scenario{
		with: "heartbeat", watches: "{sample: configmap.yaml, heartbeats: [{path: /metadata/annotations/demo~1alive, every: 60ms, reason: liveness}], " + labelFilter + "}",
	}, shows: "demo~1alive every 60ms (liveness)"},
	"has no filter": {scenario: scenario{flags: "--name=*", watches: "{sample: configmap.yaml}"}, skipped: decoyChecks},
	"is confined to a namespace": {
		scenario: scenario{with: "server-filter,child", flags: "--namespace=shop", watches: "{sample: configmap.yaml, filter: {namespaces: [shop]}}"},
		// A ConfigMap under a child's name would be a match.
		warned: []string{"collision/name"}, skipped: exitChecks,
	},
	"is confined to one name": {
		scenario: scenario{with: "child", flags: "--name=settings", watches: "{sample: configmap.yaml, filter: {names: [settings]}}"},
		skipped:  exitChecks,
	},
	"is confined to one cluster-scoped name, with a label": {scenario: scenario{
		with: "child", flags: "--name=cluster --resource=gadgets.v1.demo.example " + labelFlag, more: "setup: [crds.yaml]",
		watches: "{sample: gadget.yaml, filter: {names: [cluster], labels: demo/managed=true}}",
	}, warned: []string{"scope/children"}},
	"ignores metadata edits, on Namespaces": {
		scenario: scenario{with: "ignores-metadata", flags: labelFlag + " --resource=namespaces.v1.", watches: "{sample: namespace.yaml, " + labelFilter + "}"},
		warned: []string{
			"scope/children", "size/growth", "quiet/per-change", "quiet/slow-rounds", "preserve/metadata", "preserve/race", "events/per-change",
		},
		skipped: []string{"size/large-input"}, shows: "not exercised",
	},
	"rejects a large input without a write": {
		scenario: scenario{with: "rejects-large-input"}, warned: []string{"size/large-input"}, shows: "wrote nothing for the large input",
	},
	"has no text but the annotations for its pods": {scenario: scenario{
		with: "child", flags: "--resource=gadgets.v1.demo.example " + labelFlag, more: "setup: [crds.yaml]",
		watches: "{sample: gadget-with-pod-annotations.yaml, " + labelFilter + "}",
	}, warned: []string{"scope/children"}, skipped: []string{"size/large-input"}, shows: "no field that is meant for bulk"},
	"watches Deployments, which their controller annotates": {
		scenario: scenario{
			flags: labelFlag + " --resource=deployments.v1.apps", watches: "{sample: deployment.yaml, change: {path: /spec/replicas, values: [1, 0]}, " + labelFilter + "}",
			more: "cluster: {controllers: [deployment]}",
		},
		skipped: []string{"size/large-input"},
	},
	"only reads": {
		scenario: scenario{with: "never-writes", watches: "{sample: configmap.yaml, passive: true, " + labelFilter + "}"},
		warned:   []string{"residue/unmatched"}, skipped: writeChecks, shows: "watch resumed after",
	},
	"filters by namespace labels": {scenario: scenario{flags: "--namespace-labels=env=test", watches: "{sample: configmap.yaml, filter: {namespaceLabels: {env: test}}}"}},
	"watches two custom kinds, by an enum and by an expression": {
		scenario: scenario{
			with: "child", flags: "--fields=spec.mode=auto --resource=widgets.v1.demo.example,gadgets.v1.demo.example", more: "setup: [crds.yaml]",
			watches: "{sample: widget.yaml, filter: {fields: spec.mode=auto}, " +
				"change: {path: /spec/size, values: [1, 2]}}, {sample: gadget.yaml, filter: {expression: object.spec.mode == 'auto'}, excluded: [gadget-manual.yaml]}",
		},
		warned: []string{"scope/children"}, shows: "defaulting turns it into a match",
	},
}

func harmlessCases() caseTable {
	table := caseTable{
		"takes half a second for each object": {
			scenario: scenario{with: "slow"},
			expect:   behaviour{}.expectNoFailure,
		},
	}
	for name, harmless := range behaviours {
		table[name] = testCase{scenario: harmless.scenario, expect: harmless.expectNoFailure}
	}
	return table
}

func (h behaviour) expectNoFailure(r *run) {
	wantWarned, wantSkipped := slices.Clone(h.warned), slices.Clone(h.skipped)
	if !h.tidy && !slices.Contains(h.skipped, "residue/marks") {
		wantWarned = append(wantWarned, "residue/marks")
	}
	if !strings.Contains(h.more, "neighbours") {
		wantSkipped = append(wantSkipped, "size/neighbours")
	}
	wasNotExercised := func(id string) bool { return strings.HasPrefix(r.report.check(id).Summary, "not exercised: ") }
	idle := slices.DeleteFunc(r.report.with("skip"), func(id string) bool { return !wasNotExercised(id) })
	warned := slices.DeleteFunc(append(r.report.with("warn"), idle...), func(id string) bool { return slices.Contains(h.mayWarn, id) || slices.Contains(unexercised, id) })
	skipped := slices.DeleteFunc(r.report.with("skip"), func(id string) bool { return !slices.Contains(alwaysApply, familyOf(id)) || wasNotExercised(id) })

	r.Expect(r.report.Verdict).To(Equal("pass"))
	r.Expect(warned).To(ConsistOf(wantWarned))
	r.Expect(skipped).To(ConsistOf(wantSkipped))
	if h.shows != "" {
		r.Expect(r.verbose(0)).To(ContainSubstring(h.shows))
	}
}
