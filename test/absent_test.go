package test

import (
	. "github.com/onsi/gomega"
)

// absence is an operator whose silence must not pass.
type absence struct {
	scenario
	// reason matches what the run says is missing.
	reason string
}

const passive = "{sample: configmap.yaml, passive: true, " + labelFilter + "}"

var absences = map[string]absence{
	"exits at start":               {scenario{with: "exits"}, `(?s)did not keep running \(exit status 1\).*no licence file`},
	"never watches":                {scenario{with: "never-watches"}, "never listed or watched configmaps"},
	"watches another kind":         {scenario{with: "watches-other-kind"}, "never listed or watched configmaps; it watches services"},
	"never reacts":                 {scenario{with: "never-writes"}, "wrote nothing for it"},
	"crashes after its last write": {scenario{with: "crashes-when-idle"}, "(?s)did not keep running.*out of work"},
	"has every write refused":      {scenario{with: "is-always-refused"}, "answers its patch of ConfigMap with 422: .*Invalid value"},
	"is frozen":                    {scenario{with: "freezes"}, "at its start"},
	"freezes after its last write": {scenario{with: "freezes-when-idle"}, "wrote nothing for it"},
	"is passive, and freezes":      {scenario{with: "freezes-when-idle,never-writes", watches: passive}, "did not watch configmaps again"},
	"goes around the recorder":     {scenario{with: "goes-around"}, "reached around the recorder: .* as system:serviceaccount:handsoff-system:faulty"},
	"is confined to a namespace that the profile omits": {
		scenario{with: "server-filter", flags: labelFlag + " --namespace=default"}, "the profile's filter lacks namespaces: default",
	},
	"ignores the field that the profile names": {
		scenario{with: "ignores-metadata", watches: "{sample: configmap.yaml, change: /metadata/labels/step, " + labelFilter + "}"},
		"did not react to edit 1 of metadata.labels.step",
	},
}

func absentCases() caseTable {
	table := caseTable{
		"has every check skipped": {
			scenario: scenario{more: "skip: [{check: scope, reason: not yet}]"}, args: only("scope,size/neighbours"), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(Equal("every check was skipped"))
				r.Expect(r.report.check("scope/created").Summary).To(ContainSubstring("not yet"))
			},
		},
	}
	for name, absent := range absences {
		absent.limits = "timeout: 6s"
		table[name] = testCase{scenario: absent.scenario, args: only("scope/created,size/growth"), code: 3, expect: absent.expectNoVerdict}
	}
	return table
}

func (a absence) expectNoVerdict(r *run) {
	r.Expect(r.report.Verdict).To(Equal("inconclusive"))
	r.Expect(r.report.Reason).To(MatchRegexp(a.reason))
	r.Expect(r.report.with("fail", "error")).To(BeEmpty())
	r.Expect(r.artifact("junit_handsoff.xml")).To(ContainSubstring(`type="inconclusive"`))
}
