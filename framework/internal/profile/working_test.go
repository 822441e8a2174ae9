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
		`{}`:                        "",
		`{observedGeneration: 2}`:   "",
		`{observedGeneration: abc}`: "",
		`{phase: Running}`:          "",
		`{conditions: [{type: Paused, status: "False"}, {type: NotReady, status: "False"}, {type: NoError, status: "True"}]}`: "",
		`{conditions: [{type: Ready, status: "True"}, {type: BackupReady, status: "False"}]}`:                                 "",

		`{observedGeneration: 1}`: "Widget generation is 2, but latest observed generation is 1",
		`{phase: Pending}`:        "its status.phase is Pending",
		`{state: failed}`:         "its status.state is failed",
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
	const v2 = "apiVersion: handsoff/v2\n"
	for more, needed := range map[string]bool{
		"":                         false,
		"    ready: 'true'\n":      true,
		v2:                         true,
		"    passive: true\n" + v2: false,
		"    ready: {unreachable: no cloud}\n" + v2: false,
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
