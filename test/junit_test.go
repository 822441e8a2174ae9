package test

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

type junitCase struct {
	Name       string `xml:"name,attr"`
	Properties []struct {
		Name  string `xml:"name,attr"`
		Value int    `xml:"value,attr"`
	} `xml:"properties>property"`
	Failure *struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	} `xml:"failure"`
	Skipped *struct{} `xml:"skipped"`
}

func (r *run) cases() []junitCase {
	var parsed struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	r.Expect(xml.Unmarshal([]byte(r.artifact("junit_handsoff.xml")), &parsed)).To(Succeed())
	return parsed.Cases
}

// failures maps the name of each failed JUnit case to its text.
func (r *run) failures() map[string]string {
	failures := map[string]string{}
	for _, each := range r.cases() {
		if each.Failure != nil {
			failures[each.Name] = each.Failure.Text
		}
	}
	return failures
}

// outcomes maps the name of each JUnit case to pass, skip, or its failure's type.
func (r *run) outcomes() map[string]string {
	outcomes := map[string]string{}
	for _, each := range r.cases() {
		switch outcomes[each.Name] = "pass"; {
		case each.Failure != nil:
			outcomes[each.Name] = each.Failure.Type
		case each.Skipped != nil:
			outcomes[each.Name] = "skip"
		}
	}
	return outcomes
}

// chores gives the outcomes of cluster-up, operator-deployed, log-dump and cluster-down.
func (r *run) chores() string {
	var words []string
	for _, name := range []string{"cluster-up", "operator-deployed", "log-dump", "cluster-down"} {
		words = append(words, r.outcomes()["handsoff/"+name])
	}
	return strings.Join(words, " ")
}

func TestTheReportsAreFailingOnesUntilTheRunHasPassed(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{limits: "window: 3s"}.profile(), "--only", "size/request")
	r.Expect(os.Mkdir(filepath.Join(r.Dir, "_artifacts"), 0o755)).To(Succeed())
	r.write("_artifacts/metadata.json", `{"deployer-version": "v1", "nested": {"kept": true}}`)
	r.startUntil(`"name":"seed"`)
	names := r.outcomes()
	r.Expect(names).To(HaveKeyWithValue("handsoff/run", "error"))
	r.Eventually(r.chores, "3m", "20ms").Should(HavePrefix("pass pass"))

	r.finish(0)
	r.Expect(r.chores()).To(Equal("pass pass pass pass"))
	r.Expect(r.failures()).To(BeEmpty())
	r.Expect(slices.Collect(maps.Keys(r.outcomes()))).To(ConsistOf(slices.Collect(maps.Keys(names))), "the names are stable")
	r.Expect(r.cases()).To(ContainElement(And(HaveField("Name", "size/request"),
		HaveField("Properties", ContainElement(And(HaveField("Name", "patchBytes"), HaveField("Value", 57)))))))

	var metadata map[string]json.RawMessage
	r.Expect(json.Unmarshal([]byte(r.artifact("metadata.json")), &metadata)).To(Succeed())
	r.Expect(metadata).To(And(
		HaveKeyWithValue("handsoff-verdict", MatchJSON(`"pass"`)), HaveKeyWithValue("handsoff-kubernetes-version", ContainSubstring(`"v1.`)),
		HaveKey("handsoff-version"), HaveKeyWithValue("deployer-version", MatchJSON(`"v1"`)), HaveKeyWithValue("nested", MatchJSON(`{"kept": true}`)),
	))
}

func TestABuildThatFailsIsTheOperatorsFailureAndNotTheClusters(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{operator: "build: [sh, -c, 'echo no compiler; exit 1']"}.profile()).finish(4)
	r.Expect(r.chores()).To(Equal("skip error pass pass"))
	r.Expect(r.failures()).To(And(HaveLen(2), HaveKeyWithValue("handsoff/operator-deployed", ContainSubstring("no compiler"))))
}
