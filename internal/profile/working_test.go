package profile

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func parseObject(g Gomega, text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
	return object
}

func widgetWith(g Gomega, status string) *unstructured.Unstructured {
	return parseObject(g, "{apiVersion: demo.example/v1, kind: Widget, metadata: {generation: 2}, status: "+status+"}")
}

func TestTheWorkingStateByConvention(t *testing.T) {
	for status, why := range map[string]string{
		`{phase: Applied}`:                             "",
		`{ready: true}`:                                "",
		`{availableReplicas: 1}`:                       "",
		`{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`: "",
		`{phase: Serving, conditions: [{type: Ready, status: "True"}]}`:                        "",
		`{conditions: [{type: Available, status: "True"}, {type: Complete, status: "False"}]}`: "",
		`{observedGeneration: 2, conditions: [{type: Degraded, status: "False"}]}`:             "",
		`{observedGeneration: 2}`:   "",
		`{observedGeneration: abc}`: "",
		`{phase: Running}`:          "",
		`{phase: Running, conditions: [{type: Paused, status: "False"}, {type: NotReady, status: "False"}, {type: NoError, status: "True"}]}`: "",
		`{conditions: [{type: Ready, status: "True"}, {type: BackupReady, status: "False"}]}`:                                                 "",

		`{observedGeneration: 2, updateStatus: operational}`:                      "",
		`{observedGeneration: 2, backupState: Disabled}`:                          "",
		`{backupState: Pending, conditions: [{type: Available, status: "True"}]}`: "",

		`{observedGeneration: 2, updateStatus: expanding}`: "its status.updateStatus is expanding",
		`{ready: false, configStatus: Valid}`:              "handsoff knows nothing in its status to mean working",
		`{}`:                                               "it has no status",
		`{observedGeneration: 2, phase: ResourcesCreated}`:                           "its status.phase is ResourcesCreated, and handsoff does not know whether that means working",
		`{state: NotReady, conditions: [{type: Accepted, status: "True"}]}`:          "its status.state is NotReady, and handsoff does not know whether that means working",
		`{observedGeneration: 2, conditions: [{type: Initialized, status: "True"}]}`: "handsoff knows none of its conditions to mean working",
		`{observedGeneration: 2, ready: false}`:                                      "handsoff knows nothing in its status to mean working",
		`{message: cannot reach the database}`:                                       "handsoff knows nothing in its status to mean working",

		`{phase: Running, state: error}`: "its status.state is error",
		`{observedGeneration: 1}`:        "Widget generation is 2, but latest observed generation is 1",
		`{phase: Pending}`:               "its status.phase is Pending",
		`{state: failed}`:                "its status.state is failed",
		`{conditions: [{type: Ready, status: "False", reason: InvalidSpec, message: no URL}]}`: "its condition Ready is False (InvalidSpec: no URL)",
		`{conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`:                 "its condition Ready is for generation 1, not 2",
		`{conditions: [{type: AllReplicasReady, status: Unknown}]}`:                            "its condition AllReplicasReady is Unknown",
		`{conditions: [{type: Synced, status: "False", message: no key}]}`:                     "its condition Synced is False (no key)",
		`{conditions: [{type: ReplicaFailure, status: "True"}]}`:                               "its condition ReplicaFailure is True",
	} {
		g := NewWithT(t)
		g.Expect(Watch{}.NotWorking(widgetWith(g, status))).To(Equal(why), status)
	}
}

func TestTheOfferedReadyLineLoadsAndHoldsForThatStatus(t *testing.T) {
	for status, line := range map[string]string{
		`{phase: ResourcesCreated}`: `ready: object.status.phase == "ResourcesCreated"`,
		`{state: 'up: "all" #1'}`:   `ready: 'object.status.state == "up: \"all\" #1"'`,
		`{conditions: [{type: Paused, status: "False"}, {type: Serving, status: "True"}]}`: `ready: object.status.conditions.exists(c, c.type == "Serving" && c.status == "True")`,
		`{last-sync: today}`: `ready: '"last-sync" in object.status'`,
	} {
		g := NewWithT(t)
		g.Expect(Watch{}.ReadyLine(widgetWith(g, status))).To(Equal(line))
		loaded, err := load(t, minimal+"    "+line)
		g.Expect(err).To(Succeed())
		g.Expect(loaded.Watches[0].NotWorking(widgetWith(g, status))).To(BeEmpty())
		g.Expect(loaded.Watches[0].NotWorking(widgetWith(g, "{other: 1}"))).NotTo(BeEmpty())
	}
	g := NewWithT(t)
	g.Expect(Watch{}.ReadyLine(widgetWith(g, "{phase: Failed}"))).To(BeEmpty(), "a failure is not offered as the working state")
}

func TestABuiltInKindHasItsOwnWorkingState(t *testing.T) {
	g := NewWithT(t)
	const set = "{apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 1}, status: {replicas: 1, currentReplicas: 1, readyReplicas: "
	g.Expect(Watch{}.NotWorking(parseObject(g, set+"0}}"))).To(Equal("Ready: 0/1"))
	g.Expect(Watch{}.NotWorking(parseObject(g, set+"1}}"))).To(BeEmpty())
}

func TestReadyReplacesTheConvention(t *testing.T) {
	g := NewWithT(t)
	loaded, err := load(t, minimal+`    ready: object.status.phase == "Pending"`)
	g.Expect(err).To(Succeed())
	g.Expect(loaded.Watches[0].NotWorking(widgetWith(g, "{phase: Pending}"))).To(BeEmpty())
	g.Expect(loaded.Watches[0].NotWorking(widgetWith(g, "{phase: Running}"))).To(HaveSuffix(`"Pending" does not hold`))
	g.Expect(loaded.Watches[0].NotWorking(widgetWith(g, "{}"))).To(ContainSubstring("no such key: phase"))
}

func TestWhichWatchesNeedTheWorkingState(t *testing.T) {
	for more, needed := range map[string]bool{
		"":                                     true,
		"    ready: 'true'\n":                  true,
		"    passive: true\n":                  false,
		"    ready: {unreachable: no cloud}\n": false,
	} {
		g := NewWithT(t)
		loaded, err := load(t, minimal+more)
		g.Expect(err).To(Succeed())
		g.Expect(loaded.Policy.Watches[0].NeedsWorkingState).To(Equal(needed), more)
	}
}

func TestAWrongReadyIsRefusedWithItsLine(t *testing.T) {
	for ready, cause := range map[string]string{
		"object.status.phase = 1":              "column 21",
		"size(object.status)":                  "not true or false",
		"{unreachable: ''}":                    "give either",
		"{expression: 'true', unreachable: x}": "give either",
	} {
		_, err := load(t, minimal+"    ready: "+ready)
		NewWithT(t).Expect(err).To(MatchError(SatisfyAll(ContainSubstring("p.yaml:5: watches[0].ready"), ContainSubstring(cause))))
	}
}
