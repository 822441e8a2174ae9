package test

import (
	. "github.com/onsi/gomega"
)

func apps(with string) scenario {
	return scenario{with: with, flags: labelFlag + " --resource=apps.v1.demo.example", watches: "{sample: app.yaml, " + labelFilter + "}", more: "setup: [app-crd.yaml]"}
}

func repairCases() caseTable {
	const deleted, changed, recreated = "repair/deleted-child", "repair/changed-child", "repair/recreated"
	blind := scenario{with: "child", repairs: true}
	onRealClock := blind
	onRealClock.operator, onRealClock.limits = "clock: real", "window: 1s"
	return caseTable{
		"watches its children":      passing(scenario{with: "child,watches-children", repairs: true}, "repair", deleted, changed, recreated),
		"misses a deleted child":    situation(blind, deleted, "fail", `ConfigMap \S+ is missing; an edit or a restart repairs that, but nothing else did in 7 days`),
		"misses a changed child":    situation(blind, changed, "fail", `data\.\w+ of ConfigMap \S+ is different`),
		"misses it on a real clock": situation(onRealClock, deleted, "warn", `it took an edit or a restart`),
		"remembers names":           situation(scenario{with: "remembers-names"}, recreated, "fail", `made again, .* ConfigMap is missing`),
	}
}

func inputCases() caseTable {
	withoutProxy := apps("app-needs-proxy")
	withoutProxy.watches = "{sample: app-without-proxy.yaml, " + labelFilter + "}"
	return caseTable{
		"shortens long names":      passing(scenario{with: "child"}, "input", "input/long-name", "input/panic"),
		"puts the name in a label": situation(scenario{with: "labels-with-name"}, "input/long-name", "fail", `^with a name of 63 characters, .* is refused; .*no more than 63`),
		"exits on its sample":      situation(withoutProxy, "input/panic", "fail", `exited \(exit status 2\): interface conversion`),
		"crashes and is started again": {scenario: apps("app-panics-on-deletion"), args: only("input/panic,scope/deleted,residue/deleted"), code: 1, expect: func(r *run) {
			r.Expect(r.report.with("fail")).To(ConsistOf("input/panic"))
			r.Expect(r.report.with("pass")).To(ConsistOf("scope/deleted", "residue/deleted"))
			r.Expect(r.report.Reason).To(BeEmpty(), "the run went on")
		}},
		"counts what deep would try": {scenario: apps("serves-apps"), args: only("input/panic"), expect: func(r *run) {
			r.Expect(r.report.Notes).To(ContainElement("App: --deep would also try 6 fields"))
		}},
	}
}

func fieldCases() caseTable {
	const fields = "deep/fields"
	panics := func(with, did string) testCase {
		c := situation(apps(with), fields, "fail", `^with spec.proxy removed.*`+did)
		failed := c.expect
		c.expect = func(r *run) {
			failed(r)
			r.Expect(r.output.String()).To(MatchRegexp(`stack\s+main.readProxy at \S+app.go:\d+`))
			r.Expect(r.report.Reason).To(BeEmpty(), "the run went on")
			r.Expect(r.report.check(fields).Notes).To(ContainElement("App: tried 6 of 7 fields"))
		}
		return c
	}
	chosen := apps("app-merges")
	chosen.watches = "{sample: app.yaml, fields: [{path: /spec/settings, skip: they merge by design}, {path: /spec/plugin, values: [{a: 1}]}], " + labelFilter + "}"
	return caseTable{
		"serves every field": {scenario: apps("serves-apps"), args: only(fields), expect: func(r *run) {
			r.Expect(r.report.with("pass")).To(ConsistOf(fields))
			r.Expect(r.report.check(fields).Notes).To(ConsistOf(
				"App: tried 6 of 7 fields", "App: changed no child: spec.unused, spec.url", MatchRegexp("not tried, as handsoff knows no value.*: spec.plugin")))
		}},
		"goes by the profile": {scenario: chosen, args: only(fields), expect: func(r *run) {
			r.Expect(r.report.check(fields).Notes).To(ContainElements("App: not tried, as they merge by design: spec.settings", ContainSubstring("changed no child: spec.plugin")))
		}},
		"keeps a key": {scenario: apps("app-merges"), args: []string{"--only=" + fields, "--fault=edit/field@spec.settings"}, code: 1, expect: func(r *run) {
			r.Expect(r.report.check(fields).Summary).To(MatchRegexp(`^with spec.settings set by an edit, .* data.alpha of ConfigMap \S+ is extra`))
			r.Expect(r.output.String()).To(And(MatchRegexp(`input 2 of 2\s+apiVersion: demo.example/v1`), ContainSubstring("--fault edit/field@spec.settings")))
			r.Expect(r.report.check(fields).Notes).To(ContainElement("App: tried 1 of 1 field"))
		}},
		"keeps a child":             situation(apps("app-keeps-proxy"), fields, "fail", `^with spec.proxy removed by an edit, .* ConfigMap \S+-proxy is extra`),
		"writes a map in any order": situation(apps("app-in-any-order"), fields, "fail", `^with spec.settings set.* data.names`),
		"is refused in silence":     situation(apps("app-labels-with-url"), fields, "fail", `^with spec.url set to .* ConfigMap is refused`),
		"exits without a section":   panics("app-needs-proxy", "exited"),
		"panics and goes on":        panics("app-panics-goes-on", "panicked: interface conversion"),
	}
}

func disturbanceCases() caseTable {
	const late, old, stripped, companion = "deep/late-events", "deep/old-view", "deep/stripped-marks", "deep/late-companion"
	const pods, admission, lease = "deep/failing-pods", "deep/admission", "deep/lost-lease"
	withSecret := func(with string) scenario { return impatient(widgets(with, "widget-with-secret.yaml")) }
	besideSecond := func(with string) scenario {
		return scenario{with: with, more: "neighbours: [{name: second, command: [faulty, --with=" + with + ", --labels=demo/managed=other]}]",
			watches: "{sample: configmap.yaml, excluded: [for-second-instance.yaml], " + labelFilter + "}"}
	}
	return caseTable{
		"takes an edit back": passing(scenario{with: "rolls-content"}, pods, pods),
		"lets a Job retry":   passing(scenario{with: "runs-job"}, pods, pods),
		"fights a second instance": {scenario: besideSecond("finalizer"), args: only("scope/created"), code: 1, expect: func(r *run) {
			r.Expect(r.report.with("fail")).To(ConsistOf("scope/created", "quiet/idle"))
			r.Expect(r.output.String()).To(ContainSubstring("finalizer"))
		}},
		"shares the cluster": passing(besideSecond("child"), "scope/created", "scope/created"),
		"copes":              passing(withSecret("waits-for-credentials,watches-children"), late+","+old+","+stripped+","+companion, late, old, stripped, companion),
		"copes with pods":    passing(scenario{with: "runs-deployment,holds-a-lease"}, pods+","+admission+","+lease, pods, admission, lease),

		"trusts its cache":            situation(impatient(widgets("trusts-its-cache", "widget.yaml")), late, "fail", `^with the events of configmaps late .* is extra`),
		"deletes by name":             situation(impatient(widgets("deletes-by-name", "widget.yaml")), old, "fail", `^with an old view replayed after an object that was made again`),
		"initialises twice":           situation(impatient(scenario{with: "initialises-by-mark"}), stripped, "fail", `stripped before an edit, .* is extra`),
		"needs its Secret at once":    situation(withSecret("needs-credentials-at-once"), companion, "fail", `^with the companions made after .* is missing`),
		"gives up on unready pods":    situation(impatient(scenario{with: "gives-up-on-unready"}), pods, "fail", `^with pods unready .*-gave-up is extra`),
		"waits for bad pods":          situation(impatient(scenario{with: "waits-for-ready-pods"}), pods, "warn", `^with an edit taken back while its pods fail, .*demo/content`),
		"gives up on a Job's pod":     situation(impatient(scenario{with: "gives-up-on-failed-pod"}), pods, "fail", `^with the first pods of its Jobs failing, .*-gave-up is extra`),
		"replaces for its image":      situation(scenario{with: "replaces-for-image"}, admission, "fail", `^with images and requests changed by admission, .* Deployment`),
		"outstays its Lease":          situation(scenario{with: "outstays-its-lease"}, lease, "fail", `^with its Lease held by another replica, .* is still written`),
		"heals what stopped matching": failing(scenario{with: "heals-former-matches"}, "scope/unmatched", "scope/unmatched", `Deployment`),
	}
}
