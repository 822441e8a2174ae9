package test

import (
	. "github.com/onsi/gomega"
)

// impatient is for a case whose evidence never comes.
func impatient(s scenario) scenario {
	s.limits = "timeout: 6s"
	return s
}

func widgetsReadyWhen(with, ready string) scenario {
	s := widgets(with, "widget.yaml")
	s.watches = "{sample: widget.yaml, ready: " + ready + ", " + labelFilter + "}"
	return s
}

// workingCases are about the working state and the first control.
func workingCases() caseTable {
	const ownPhase = `object.status.phase == "ResourcesCreated"`
	twoWatches := "{sample: configmap.yaml, " + labelFilter + "}, {sample: widget.yaml, " + labelFilter + "}"
	return caseTable{
		"rejects each sample in its status": {
			scenario: impatient(widgets("rejects-by-status", "widget.yaml")), args: only("scope/created"), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(MatchRegexp(`(?s)not in its working state: its status.phase is Failed.*spec.text is no greeting`))
				r.Expect(r.report.with("pass", "fail")).To(BeEmpty())
			},
		},
		"stays in a phase that is not known": {
			scenario: impatient(widgets("has-its-own-phase", "widget.yaml")), args: only("scope/created"), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(MatchRegexp(`(?s)its status: \{.*"phase":"ResourcesCreated".*\n +ready: ` + ownPhase + `(\n|$)`))
				r.Expect(r.report.with("pass", "fail")).To(BeEmpty())
			},
		},
		"has that phase declared as ready": passing(widgetsReadyWhen("has-its-own-phase", "'"+ownPhase+"'"), "scope/created", "scope/created"),
		"is declared unable to work here": {
			scenario: widgetsReadyWhen("rejects-by-status", "{unreachable: it needs a cloud account}"), args: only("scope/created"),
			expect: func(r *run) {
				r.Expect(r.output.String()).To(ContainSubstring("short of its working state (it needs a cloud account)"))
			},
		},
		"rejects an edit of the first field": {
			scenario: widgets("rejects-edited-text", "widget.yaml"), args: only("size/request"),
			expect: func(r *run) {
				r.Expect(r.report.Notes).To(ContainElement(ContainSubstring("spec.text is not edited")))
				r.Expect(r.report.Reached).To(ConsistOf(HaveField("Edited", "/spec/size")))
			},
		},
		"does not recover from an edit of the first field": {
			scenario: widgets("never-forgives-edit", "widget.yaml"), args: only("size/request"),
			expect: func(r *run) { r.Expect(r.report.Reached).To(ConsistOf(HaveField("Edited", "/spec/size"))) },
		},
		"claims from a pool that takes time to fill": {
			scenario: scenario{
				with: "claims-from-pool", flags: labelFlag + " --resource=configmaps.v1.,widgets.v1.demo.example",
				watches: "{sample: with-pool.yaml, labelCompanions: true, " + labelFilter + "}", more: "setup: [crds.yaml]",
			},
			args: only("scope/created,resync/unchanged"),
			expect: func(r *run) {
				r.Expect(r.artifact("ledger.jsonl")).To(And(ContainSubstring("demo/claimed"), Not(ContainSubstring("demo/found-empty"))))
			},
		},
		"takes longer than the window": {
			scenario: widgetsReadyWhen("finishes-late", `'object.status.detail.startsWith("done")'`), args: only("restart"),
			expect: func(r *run) {
				r.Expect(r.report.with("pass")).To(ConsistOf("restart/unchanged", "restart/catch-up"))
			},
		},
		"stalls before it makes its children": passing(
			scenario{with: "stalls,runs-deployment,autoscales"}, "coexist/autoscaler", "coexist/autoscaler"),
		"stalls and then fights its autoscaler": situation(
			scenario{with: "stalls,sets-replicas,autoscales"}, "coexist/autoscaler", "fail", "faulty put them back"),
		"has its child refused": {
			scenario: impatient(scenario{with: "child-is-refused"}), args: only("scope/created"), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(ContainSubstring("answers its create of ConfigMap with 422"))
				r.Expect(r.output.String()).To(MatchRegexp(`(?s)REFUSED faulty's create of ConfigMap was refused \d+ times.*NO VERDICT`))
			},
		},
		"renders one config for all matches": {
			scenario: scenario{with: "renders-one-config"}, args: only("scope/created,size/growth"),
			expect: func(r *run) { r.Expect(r.report.check("scope/created").Verdict).To(Equal("pass")) },
		},
		"ignores one of two watches": {
			scenario: impatient(scenario{watches: twoWatches, more: "setup: [crds.yaml]"}), args: only("scope/created"), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(HavePrefix("watches[1] (Widget) is not tested: faulty never listed or watched widgets"))
				r.Expect(r.report.check("scope/created").Verdict).To(Equal("pass"))
				r.Expect(r.artifact("junit_handsoff.xml")).To(ContainSubstring(`type="inconclusive"`))
			},
		},
	}
}
