package proposal

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/validate"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// folder is the test's working folder.
type folder struct {
	*WithT
	// told is what the user was told last.
	told string
}

func emptyFolder(t *testing.T) *folder {
	t.Chdir(t.TempDir())
	return &folder{WithT: NewWithT(t)}
}

func scaffold(t *testing.T) *folder {
	source, err := filepath.Abs("testdata/scaffold")
	f := emptyFolder(t)
	f.Expect(err).To(Succeed())
	f.Expect(os.CopyFS(".", os.DirFS(source))).To(Succeed())
	return f
}

func (f *folder) write(path, content string) {
	f.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	f.Expect(os.WriteFile(path, []byte(content), 0o755)).To(Succeed())
}

func (f *folder) edit(path, old, replacement string) {
	text := f.files()[path]
	f.Expect(text).To(ContainSubstring(old))
	f.write(path, strings.Replace(text, old, replacement, 1))
}

func (f *folder) files() map[string]string {
	files := map[string]string{}
	f.Expect(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); !entry.IsDir() {
			files[path] = string(text)
		}
		return err
	})).To(Succeed())
	return files
}

// propose takes seen for the result of a probe.
func (f *folder) propose(request Request, seen ...probe.Watched) {
	proposed, err := New(request)
	f.Expect(err).To(Succeed())
	if len(seen) > 0 {
		proposed.takeWatches(seen)
	}
	f.told, err = proposed.Write("RUN")
	f.Expect(err).To(Succeed())
}

func (f *folder) load(path string) *profile.Profile {
	loaded, err := validate.Load(path, profile.Options{})
	f.Expect(err).To(Succeed(), f.files()[path])
	return loaded
}

func (f *folder) refusal(request Request) string {
	before := f.files()
	_, err := New(request)
	f.Expect(err).To(HaveOccurred())
	f.Expect(f.files()).To(Equal(before))
	return err.Error()
}

func rbacOf(p *profile.Profile) (objects []string) {
	for _, object := range p.Operator.RBAC {
		objects = append(objects, object.GetKind()+" "+object.GetName())
	}
	return objects
}

var plain = Request{Profile: "p.yaml"}

func TestAScaffoldNeedsOnlyItsFilter(t *testing.T) {
	f := scaffold(t)
	f.write("config/samples/broken.yaml", "apiVersion: v1\nspec:\n\tcolour: red")
	before := f.files()
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(p.Name).To(Equal("kettles"))
	f.Expect(p.Operator.Build).To(HaveExactElements("go", "build", "-o", "./bin/manager", "./cmd"))
	f.Expect(p.Operator.Command).To(HaveExactElements(
		"./bin/manager", "--leader-elect", "--home=$(HOME_NAMESPACE)", "--boil", "--metrics-bind-address=0",
		"--webhook-cert-path=$(WEBHOOK_CERT_DIR)", "--health-probe-bind-address=127.0.0.1:$(PORT)"))
	f.Expect(p.Policy.APIVersion).To(Equal("handsoff/v2"))
	f.Expect(p.Operator.Env).To(BeEmpty(), "the webhooks stay on")
	f.Expect(p.Operator.Replaces.Webhooks).To(BeTrue())
	f.Expect(rbacOf(p)).To(ConsistOf("ServiceAccount kettles-manager", "Role kettles-manager", "RoleBinding kettles-manager", "ClusterRole kettles-editor"))
	f.Expect(p.Setup).To(HaveLen(2), "the CRDs that config/default lacks")
	f.Expect(p.Watches).To(HaveExactElements(HaveField("Kind.Kind", "Kettle"), HaveField("Kind.Group", "networking.k8s.io")))
	f.Expect(p.Watches[0].Control.Object.Object["spec"]).To(And(HaveLen(1), HaveKey("colour")))
	f.Expect(p.Watches[0].Control.Object.GetLabels()).To(HaveKeyWithValue("shelf", "top"))
	for _, leftOut := range []string{"--config=/etc/kettles.yaml", "Stove.other.example.com", "broken.yaml: not valid YAML: line 3: "} {
		f.Expect(f.told).To(MatchRegexp(`NOTE .*` + leftOut))
	}

	after := f.files()
	f.Expect(after).To(HaveLen(len(before) + 3))
	for path, content := range before {
		f.Expect(after[path]).To(Equal(content))
	}
	f.Expect(after["p.yaml"]).NotTo(ContainSubstring("hunter2"))

	const example = `    # filter: {labels: "example.com/managed=true"}`
	f.Expect(f.told).To(ContainSubstring("p.yaml:%d: say which Kettle objects", 1+strings.Count(strings.Split(after["p.yaml"], example)[0], "\n")))
	f.edit("p.yaml", "# filter: ", "filter: ")
	f.edit("p.yaml", "# ready: ", "ready: ")
	f.Expect(f.load("p.yaml").Watches[0]).To(And(HaveField("Decoys", Not(BeEmpty())), HaveField("Ready", Not(BeNil()))))
}

func TestAnOperatorWithNoGoCodeRunsFromItsImage(t *testing.T) {
	f := scaffold(t)
	f.Expect(os.RemoveAll("cmd")).To(Succeed())
	f.write("PROJECT", "projectName: kettles")
	f.write("watches.yaml", "- {group: tea.example.com, version: v1, kind: Kettle, chart: kettle, selector: {matchLabels: {shelf: low}}}")
	f.write("config/crd/kustomization.yaml", "resources: [bases/tea.yaml]")
	f.edit("config/default/kustomization.yaml", "../manager", "../crd, ../manager")
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(p.Cluster.Provider).To(Equal(profile.Kind))
	f.Expect(p.Operator.Build).To(HaveExactElements("make", "docker-build", "IMG=kettles:handsoff"))
	f.Expect(p.Watches).To(HaveLen(1))
	f.Expect(p.Watches[0].Filter.String()).To(ContainSubstring("shelf=low"))
	f.Expect(f.refusal(Request{Profile: "q.yaml", Try: true})).To(ContainSubstring("--try needs"))
}

func TestPathsFollowTheProfileIntoAnotherFolder(t *testing.T) {
	f := scaffold(t)
	f.edit("config/samples/kettle.yaml", "spec:", "spec: {colour: red}")
	f.write("bin/manager", "")
	f.write("test/e2e/.keep", "")
	f.propose(Request{Profile: "test/e2e/p.yaml", Command: []string{"bin/manager", "cmd", "--tea=config/samples/kettle.yaml", "--metrics-bind-address", "0"}})
	p := f.load("test/e2e/p.yaml")

	f.Expect(p.Operator.Command).To(HaveExactElements("../../bin/manager", "cmd", "--tea=../../config/samples/kettle.yaml",
		"--metrics-bind-address", "0", "--leader-elect", "--home=$(HOME_NAMESPACE)", "--boil",
		"--webhook-cert-path=$(WEBHOOK_CERT_DIR)", "--health-probe-bind-address=127.0.0.1:$(PORT)"))
	f.Expect(p.Watches[0].Control.Position.File).To(Equal("config/samples/kettle.yaml"))
	f.Expect(p.Watches[1].Control.Position.File).To(Equal("test/e2e/handsoff-samples/ingress.yaml"))
}

func TestNothingIsOverwritten(t *testing.T) {
	f := scaffold(t)
	f.write("handsoff-samples/kettle.yaml", "mine")
	f.propose(plain)
	f.Expect(f.files()).To(HaveKeyWithValue("handsoff-samples/kettle.yaml", "mine"))
	f.Expect(f.load("p.yaml").Watches[0].Control.Position.File).To(Equal("handsoff-samples/kettle-2.yaml"))

	f.Expect(f.refusal(plain)).To(HavePrefix("p.yaml: it exists"))
	f.Expect(os.Symlink("nowhere", "link.yaml")).To(Succeed())
	f.Expect(f.refusal(Request{Profile: "link.yaml"})).To(HavePrefix("link.yaml: it exists"))

	// A file may also appear while the operator is tried.
	f.Expect(os.RemoveAll("handsoff-samples")).To(Succeed())
	proposed, err := New(Request{Profile: "late.yaml"})
	f.Expect(err).To(Succeed())
	f.write("late.yaml", "mine")
	before := f.files()
	f.Expect(proposed.Write("RUN")).Error().To(MatchError(ContainSubstring("nothing was written: late.yaml exists")))
	f.Expect(f.files()).To(Equal(before))
	f.Expect("handsoff-samples").NotTo(BeADirectory())
}

func TestABrokenProjectIsNamed(t *testing.T) {
	for message, spoil := range map[string]func(*folder){
		"there is no CRD for Kettle yet; run `make manifests`": func(f *folder) { f.Expect(os.RemoveAll("config/crd")).To(Succeed()) },
		"PROJECT: ":                     func(f *folder) { f.write("PROJECT", "resources: {") },
		"config/crd/bases/tea.yaml:1: ": func(f *folder) { f.write("config/crd/bases/tea.yaml", "rules: []") },
	} {
		t.Run(message, func(t *testing.T) {
			f := scaffold(t)
			spoil(f)
			f.Expect(f.refusal(plain)).To(ContainSubstring(message))
		})
	}
}

func TestASkeletonNeedsOnlyItsCommand(t *testing.T) {
	f := emptyFolder(t)
	f.propose(plain)
	f.Expect(f.told).To(MatchRegexp(`p.yaml:\d+: say how to run the operator`))

	f.edit("p.yaml", placeholder, "sh")
	for _, example := range []string{"# filter: ", "# ready: ", "# passive: ", "# allow:\n#", "# limits: "} {
		f.edit("p.yaml", example, strings.ReplaceAll(example, "#", "")[1:])
	}
	p := f.load("p.yaml")
	f.Expect(p.Watches[0].Decoys).NotTo(BeEmpty())

	f.write("bare.yaml", "operator: {command: [sh]}\nwatches: [{sample: handsoff-samples/configmap.yaml}]")
	f.Expect(p.Policy.Pace(0)).To(Equal(f.load("bare.yaml").Policy.Pace(0)), "the limits that it calls the defaults")
}

func TestCRDsAndTheirSamplesAreFoundInAnyLayout(t *testing.T) {
	f := scaffold(t)
	crds := f.files()["config/crd/bases/tea.yaml"]
	f.Expect(os.Remove("PROJECT")).To(Succeed())
	f.write("deploy/again.yaml", crds)
	f.write("a/vendor/theirs.yaml", strings.ReplaceAll(crds, "tea.", "coffee."))
	f.write("a/broken.yaml", "apiVersion: {{ .Values }}: [")
	f.write("examples/cup.yml", "{apiVersion: tea.example.com/v1, kind: Cup, metadata: {name: mine}}")
	f.propose(Request{Profile: "p.yaml", Command: []string{"sh"}})
	p := f.load("p.yaml")

	f.Expect(p.Setup).To(HaveLen(2))
	f.Expect(p.Watches).To(HaveExactElements(
		HaveField("Control.Position.File", "handsoff-samples/kettle.yaml"), HaveField("Control.Position.File", "examples/cup.yml")))
}

func TestACommandStaysText(t *testing.T) {
	f := emptyFolder(t)
	words := []string{"sh", "a, b]", "#x", "no", "1e3", "", "%d", "k: v\n- w", `"\`, "\u2028\x1b[0m\x7f", "*a", "-", "--", "--label=a=b\nsetup: [x]"}
	f.propose(Request{Profile: "p\n.yaml", Command: append([]string{"on=null", "B=\n"}, words...)})
	p := f.load("p\n.yaml")

	f.Expect(p.Operator.Command).To(Equal(words))
	f.Expect(p.Operator.Env).To(Equal(map[string]string{"on": "null", "B": "\n"}))
	f.Expect(p.Setup).To(BeEmpty())
}

func TestACommandIsKeptFromTheUsersClustersAndCredentials(t *testing.T) {
	f := emptyFolder(t)
	f.propose(Request{Profile: "p.yaml", Command: []string{
		"KUBECONFIG=mine", "sh", "--kubeconfig=mine", "-kube-config", "mine", "--token-file=token", "--use-token=true", "-c", `x --kubeconfig "$KUBECONFIG"`,
	}})
	p := f.load("p.yaml")
	f.Expect(p.Operator.Command[:4]).To(HaveExactElements("sh", "--kubeconfig=$(KUBECONFIG)", "-kube-config", "$(KUBECONFIG)"))
	f.Expect(f.files()["p.yaml"]).NotTo(ContainSubstring("mine"))

	for command, message := range map[string]string{
		"sh|--master=https://127.0.0.1:1":      "a cluster of yours",
		"sh|-c|operator --kubeconfig=staging":  "a cluster of yours",
		"env|KUBECONFIG=staging|sh":            "a cluster of yours",
		"sh|--config|home/.kube/config":        "a cluster of yours",
		"sh|--api-key|hunter2":                 "looks like a credential",
		"DB_PASSWORD=hunter2|sh":               "looks like a credential",
		"env|DB_PASSWORD=hunter2|sh":           "looks like a credential",
		"sh|-c|operator --password=hunter2":    "looks like a credential",
		"sh|--db=postgres://me:hunter2@db/tea": "looks like a credential",
		"A=b":                                  "no command",
		"./absent":                             "no program",
	} {
		f.Expect(f.refusal(Request{Profile: "q.yaml", Command: strings.Split(command, "|")})).To(And(ContainSubstring(message), Not(ContainSubstring("hunter2"))), command)
	}
}

func TestOnlyWhatTheOperatorActedOnIsEnabled(t *testing.T) {
	kind := func(name string) schema.GroupVersionKind { return schema.GroupVersionKind{Version: "v1", Kind: name} }
	either := filter.Spec{AnyOf: []filter.Spec{{Labels: filter.Selector{"": "a in (b,c),!d"}}, {Namespaces: []string{"0123", "no"}}}}
	request := Request{Profile: "p.yaml", Command: []string{"sh"}}

	f := emptyFolder(t)
	f.propose(request, probe.Watched{Kind: kind("Namespace")}, probe.Watched{Kind: kind("Pod"), Child: true}, probe.Watched{Kind: kind("Service"), Outcome: probe.Outcome{Progress: probe.Served}, Filter: either})
	p := f.load("p.yaml")
	compiled, _ := filter.Compile(either, filter.Namespaced)
	f.Expect(p.Watches).To(HaveExactElements(And(HaveField("Kind.Kind", "Service"), HaveField("Filter", compiled))))
	f.Expect(f.told).To(And(ContainSubstring("kind Pod, which are judged as children"), ContainSubstring("it wrote nothing for a made-up Namespace")))

	request.Profile = "q.yaml"
	f.propose(request, probe.Watched{Kind: kind("Namespace")}, probe.Watched{Kind: kind("Pod")})
	f.Expect(f.load("q.yaml").Watches).To(HaveExactElements(HaveField("Kind.Kind", "Pod")))
	f.Expect(f.told).To(MatchRegexp(`q.yaml:\d+: it wrote nothing for this Pod`))
}
