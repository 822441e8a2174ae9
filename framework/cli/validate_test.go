package cli

import (
	"bytes"
	"encoding/base64"
	"io"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// validate runs the command in a folder with these files.
func runValidate(t *testing.T, files map[string]string, args ...string) (output string, code int) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		NewWithT(t).Expect(os.WriteFile(name, []byte(text), 0o644)).To(Succeed())
	}
	var out bytes.Buffer
	cmd := validateCommand(&code)
	cmd.SilenceUsage = true
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	if err := cmd.Execute(); err != nil {
		out.WriteString(err.Error())
	}
	NewWithT(t).Expect(os.ReadDir(".")).To(HaveLen(len(files)), "it writes nothing, and neither does a build or the operator")
	return out.String(), code
}

func TestValidateShowsEachControlAndDecoyWithItsReason(t *testing.T) {
	output, code := runValidate(t, map[string]string{
		"p.yaml": `name: demo
operator: {build: [touch, built], command: [touch, ran]}
limits: {patchBytes: 8KiB}
watches:
  - sample: sample.yaml
    filter: {labels: on, excludeNamespaces: kube-system, expression: object.data.v != "off"}
    excluded: off.yaml
`,
		"sample.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {v: a}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: $(NAME)}}",
		"off.yaml":    "{apiVersion: v1, kind: ConfigMap, metadata: {name: idle, labels: {on: 1}}, data: {v: off}}",
	}, "-f", "p.yaml")

	g := NewWithT(t)
	g.Expect(code).To(Equal(session.ExitPass))
	g.Expect(output).To(Equal(`p.yaml is valid: 1 watch, 6 decoys
  cluster   local
  operator  demo, the command touch, as cluster-admin

watches[0]: v1 ConfigMap, from sample.yaml:1
  control  handsoff-<id>/app-<id>   namespace is not excluded by kube-system, and label on is "true", and expression object.data.v != "off" holds
  decoy    kube-system/app-<id>     namespace is excluded by kube-system
  decoy    handsoff-<id>/app-<id>   label on is absent
  decoy    handsoff-<id>/app-<id>   label on is absent; it has label ON
  decoy    handsoff-<id>/app-<id>   label on is absent; it has label xon
  decoy    handsoff-<id>/app-<id>   label on is absent; it has label onx
  decoy    handsoff-<id>/idle-<id>  expression object.data.v != "off" does not hold (from off.yaml:1)
  with     1 Secret beside each copy
  limits   patch 8,192 B, update 262,144 B, annotations 65,536 B; 30 edits, window 5s, timeout 1m0s
  note     the control is changed to pass, since in the sample label on is absent

Only a cluster can tell
  - whether the API server accepts the ConfigMap of sample.yaml:1, and whether it passes as stored
  - which ConfigMap decoys are dropped, as the API server refuses them or defaulting makes them match
  - which field of the ConfigMap can be edited; ` + "`change`" + ` names one
  - whether the build of demo succeeds
  - whether demo starts, and reacts to the controls
`))
}

func TestValidateRefusesWhatARunWould(t *testing.T) {
	output, code := runValidate(t, map[string]string{"p.yaml": "operator: {command: [sh]}\nlimits: {window: 5}"}, "-f", "p.yaml")
	NewWithT(t).Expect(code).To(Equal(session.ExitUsage))
	NewWithT(t).Expect(output).To(Equal("p.yaml:2: limits.window: 5 has no unit; write 5s for seconds"))
}

func TestValidatePrintsNoSecretsData(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("correct-horse"))
	for filter, says := range map[string]string{
		"{fields: stringData.pin}":                                          "field stringData.pin has a value that passes",
		"{fields: 'data.key=" + encoded + "'}":                              "field data.key has a value that fails",
		"{fields: 'stringData.pin=a,stringData.pin=b'}":                     "it yields no control",
		"{expression: 'object.data[object.stringData.pin]'}":                "it yields no control",
		"{labels: a, expression: 'object.data.key == \"" + encoded + "\"'}": `object.data.key == "*****`,
	} {
		output, _ := runValidate(t, map[string]string{
			"p.yaml": "operator: {command: [sh]}\nwatches: [{sample: s.yaml, filter: " + filter + "}]",
			"s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: " + encoded + "}, stringData: {pin: 4711}}",
		}, "-f", "p.yaml")
		NewWithT(t).Expect(output).To(And(ContainSubstring(says), Not(MatchRegexp("4711|horse|"+encoded[:12]))))
	}
}

func TestValidatePrintsTheSchemaOfTheDocs(t *testing.T) {
	want, err := os.ReadFile("../../docs/profile.schema.json")
	NewWithT(t).Expect(err).To(Succeed())
	output, _ := runValidate(t, nil, "--schema")
	NewWithT(t).Expect(output).To(Equal(string(want)))
}
