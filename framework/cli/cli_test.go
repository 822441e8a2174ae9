package cli

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
)

func call(args ...string) (string, error) {
	var out strings.Builder
	root := rootCommand(new(int))
	root.SilenceUsage = true
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(new(strings.Builder))
	err := root.Execute()
	return out.String(), err
}

func firstWords(text string) (words []string) {
	for line := range strings.Lines(text) {
		words = append(words, strings.Fields(line)[0])
	}
	return words
}

func TestListPrintsTheChosenChecks(t *testing.T) {
	g := NewWithT(t)
	g.Expect(call("list")).To(WithTransform(firstWords, Equal(judge.BuiltInChecks())))
	g.Expect(call("list", "secret", "scope/deleted")).To(WithTransform(firstWords, HaveExactElements("scope/deleted", "secret/writes", "secret/logs")))
	g.Expect(call("list", "size/request")).To(Equal("size/request  no request is larger than its limit\n"))
	g.Expect(call("list", "scop")).Error().To(MatchError(ContainSubstring(`did you mean "scope"?`)))
}

func TestTheShellCompletesChecksProvidersAndFiles(t *testing.T) {
	for typed, want := range map[string]string{
		"run --only se":             "secret secret/writes secret/logs :4",
		"run --only size,se":        "size,secret size,secret/writes size,secret/logs :4",
		"run --only secret/logs,se": "secret/logs,secret secret/logs,secret/writes :4",
		"run --provider ":           "local kind kops existing :4",
		"run -f ":                   "yaml yml :8",
		"clean -f ":                 "yaml yml :8",
		"run --artifacts ":          ":16",
		"run ":                      ":4",
		"list size/g":               "size/growth :4",
		"dem":                       "demo :4",
	} {
		output, err := call(append([]string{"__completeNoDesc"}, strings.Split(typed, " ")...)...)
		NewWithT(t).Expect(strings.Join(strings.Fields(output), " "), err).To(Equal(want), typed)
	}
	NewWithT(t).Expect(call("__complete", "run", "--only", "size/")).To(HavePrefix("size/request\tno request is larger than its limit\n"))
	NewWithT(t).Expect(call("__complete", "run", "--only", "scope,size/")).To(HavePrefix("scope,size/request\n"))
}

func TestRunFindsTheProfileInThisFolder(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	chosen := func(command, variable string) string {
		t.Setenv("HANDSOFF_PROFILE", variable)
		cmd, _, err := rootCommand(new(int)).Find([]string{command})
		g.Expect(err).To(Succeed())
		return cmd.Flags().Lookup("profile").Value.String()
	}
	g.Expect(chosen("run", "")).To(BeEmpty())
	g.Expect(os.WriteFile(defaultProfile, nil, 0o644)).To(Succeed())
	g.Expect(chosen("run", "")).To(Equal(defaultProfile))
	g.Expect(chosen("run", "named.yaml")).To(Equal("named.yaml"))
	g.Expect(chosen("clean", "")).To(BeEmpty(), "a cluster is cleaned only if it is named")
}

func TestInitRefusesAWrongCall(t *testing.T) {
	for typed, message := range map[string]string{
		"init my.yaml":                     "put -- before",
		"init --kubernetes-version latest": "not a version",
		"init --timeout 0s":                "must be positive",
		"init -- sh \xff":                  "not UTF-8",
	} {
		NewWithT(t).Expect(call(strings.Split(typed, " ")...)).Error().To(MatchError(ContainSubstring(message)))
	}
}
