package test

import . "github.com/onsi/gomega"

// churnCases are about what grows although no spec changes.
func churnCases() caseTable {
	const (
		related, metadata = "churn/related", "churn/metadata"
	)
	alone := func(with string) scenario { return scenario{with: with} }
	besidePods := func(with, sample string) scenario {
		s := alone(with)
		s.flags = labelFlag + " --resource=configmaps.v1.,pods.v1."
		s.watches = "{sample: " + sample + ", change: /data/greeting, " + labelFilter + "}"
		return s
	}
	fails := func(s scenario, check, says string) testCase {
		planted := fault{scenario: s, check: check, says: says}
		return testCase{scenario: s, args: only(check), code: 1, expect: planted.expectItsFamilyToFail}
	}
	gets := func(s scenario, check, verdict, says string) testCase {
		// A run in which every check is skipped is inconclusive.
		return testCase{scenario: s, args: only("size/request," + check), expect: func(r *run) {
			r.Expect(r.report.check(check).Verdict).To(Equal(verdict))
			r.Expect(r.report.check(check).Summary).To(MatchRegexp(says))
		}}
	}
	const overRelated, overMetadata = "grew what is stored .* related objects came and went", "grew what is stored .* nothing but metadata"

	return caseTable{
		"keeps an annotation for each selected pod": fails(besidePods("annotation-per-pod", "selects-pods.yaml"), related, overRelated),
		"leaves a child for each companion":         fails(besidePods("child-per-pod", "with-pod.yaml"), related, overRelated),
		"remembers each pod that an edit finds":     fails(besidePods("remembers-pods-on-edit", "selects-pods.yaml"), related, overRelated),
		"remembers each pod of its workload": fails(
			besidePods("runs-workload,remembers-pods", "configmap.yaml"), related, overRelated),
		"keeps only what is for current pods": gets(
			besidePods("runs-workload,lists-current-pods,child-owned-by-each-pod", "with-pod.yaml"), related, "pass", "^level over"),
		"grows with each edit and ignores pods": gets(
			besidePods("grows-child-list", "selects-pods.yaml"), related, "pass", "^it stored nothing over 3 rounds"),
		"reads no kind that could churn": gets(widgets("", "widget.yaml"), related, "skip", "nothing that could come and go"),

		"keeps a history of its metadata":      fails(alone("history-per-metadata-change"), metadata, overMetadata),
		"makes a child for each set of labels": fails(alone("child-per-metadata-change"), metadata, overMetadata),
		"caps the history of its metadata":     gets(alone("capped-metadata-history"), metadata, "pass", "^level over 70 changes"),
		"ignores metadata":                     gets(alone(""), metadata, "pass", "^it stored nothing over 3 changes"),

		"has a new manager for each set of labels": fails(alone("manager-per-metadata-change"), metadata, "grew its entries in managedFields"),
		"has a new manager for each edit":          fails(alone("manager-per-edit"), "size/growth", "grew its entries in managedFields"),
	}
}
