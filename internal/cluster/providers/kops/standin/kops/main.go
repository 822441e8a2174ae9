// Kops stands in for the real program in tests. It reaches no cloud: a cluster
// is a folder in a file:// state store, and a local control plane of the default version that runs until that folder goes.
//
// Its steps are get, create, update, export, validate, dump and delete. Each call appends
// a line to calls.log in the store: its step, and its arguments. These variables steer it:
//
//	STANDIN_KOPS_FAIL     steps that fail, apart by commas; STEP:N fails only the first N calls
//	STANDIN_KOPS_HANG     a step that appends the line "hanging" and never ends
//	STANDIN_KOPS_RETRIES  how many validations fail as those of a starting cluster do; default 27
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
)

// invocation is the flags that matter to the stand-in.
type invocation struct {
	step, store, name       string
	kubeconfig, dir, sshKey string
	sets                    []string
	yes, createKubeconfig   bool
	// earlier counts this step's calls before this one, on the same cluster.
	earlier int
}

var steps = map[string]struct {
	name string
	run  func(invocation) error
}{
	"get clusters":      {"get", get},
	"create cluster":    {"create", create},
	"update cluster":    {"update", update},
	"export kubeconfig": {"export", export},
	"validate cluster":  {"validate", validate},
	"toolbox dump":      {"dump", dump},
	"delete cluster":    {"delete", remove},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 1 && args[0] == serveCommand {
		return serve()
	}
	var in invocation
	flags := pflag.NewFlagSet("kops", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true // The real program checks them in its own test.
	flags.StringVar(&in.store, "state", os.Getenv("KOPS_STATE_STORE"), "")
	flags.StringVar(&in.name, "name", os.Getenv("KOPS_CLUSTER_NAME"), "")
	flags.StringVar(&in.kubeconfig, "kubeconfig", "", "")
	flags.StringVar(&in.dir, "dir", "", "")
	flags.StringVar(&in.sshKey, "private-key", "", "")
	flags.StringArrayVar(&in.sets, "set", nil, "")
	flags.BoolVar(&in.yes, "yes", false, "")
	flags.BoolVar(&in.createKubeconfig, "create-kube-config", true, "")
	if err := flags.Parse(args); err != nil {
		return err
	}
	step, known := steps[strings.Join(flags.Args(), " ")]
	if !known {
		return fmt.Errorf("unknown command %q", flags.Args())
	}
	var local bool
	if in.store, local = strings.CutPrefix(in.store, "file://"); !local || !filepath.IsAbs(in.store) {
		return errors.New("the stand-in needs a state store such as file:///tmp/store")
	}
	if step.name != "get" && (!filepath.IsLocal(in.name) || in.name == "." || filepath.Base(in.name) != in.name) {
		return errors.New("--name is required")
	}
	in.step = step.name
	if err := in.record(args); err != nil {
		return err
	}
	if in.step != "get" && in.step != "create" {
		if _, err := in.load(); err != nil {
			return err
		}
	}
	return step.run(in)
}
