package framework

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Options choose what a suite runs. Relative paths start at the root of the Go module.
type Options struct {
	// Profile is the operator's profile.
	Profile string
	// Artifacts is the folder for the reports. It defaults to $ARTIFACTS, and then to _artifacts.
	Artifacts string
	// Only lists families and check ids, with commas between. Empty selects all but the deep ones.
	Only string
	ClusterOptions
	DeepOptions
	// RunLimit ends the run as inconclusive after so long. It beats the profile's `limits.run`, unless it is 0.
	RunLimit time.Duration
	// Baseline is an earlier run's report.json. Findings with a cause that it has are shown as known, and fail no spec.
	Baseline string
}

// DeepOptions ask for the checks that inject faults.
type DeepOptions struct {
	// Deep adds them to what Only selects.
	Deep bool
	// Seed decides their faults. 0 stands for 1, so that each run tries the same.
	Seed uint64
	// Fault, as a failure names it, is then the only one.
	Fault string
}

// ClusterOptions override what the profile says under `cluster`.
type ClusterOptions struct {
	// Provider is such as "kind", and KubernetesVersion such as "1.34".
	Provider, KubernetesVersion string
	// ClusterConfig is the config file of the cluster that is made.
	ClusterConfig string
	// Reuse names a kind cluster to run in, in place of a new one.
	Reuse string
	// Kubeconfig and Context name an existing cluster to run in.
	Kubeconfig, Context string
	// Registry is where the recorder's image is pushed, and RecorderImage one that is there already.
	Registry, RecorderImage string
	// Keep leaves the cluster, or what the run made in it. The next such run empties and uses a kept local cluster.
	Keep bool
}

// RegisterFlags defines a flag for each option. HANDSOFF_PROFILE, if set, replaces defaultProfile.
func RegisterFlags(flags *flag.FlagSet, defaultProfile string) *Options {
	o := &Options{}
	flags.StringVar(&o.Profile, "profile", cmp.Or(os.Getenv("HANDSOFF_PROFILE"), defaultProfile), "the operator's profile, or $HANDSOFF_PROFILE")
	flags.StringVar(&o.Artifacts, "artifacts", "", "folder for the reports (default $ARTIFACTS, else _artifacts)")
	flags.StringVar(&o.Only, "only", "", "families and checks to run, such as scope,size/growth")
	flags.StringVar(&o.Baseline, "baseline", "", session.BaselineUsage)
	(*profile.Overrides)(&o.ClusterOptions).Register(flags)
	(*session.Deep)(&o.DeepOptions).Register(flags)
	session.RegisterRunLimit(flags, &o.RunLimit)
	return o
}

func (o Options) config() session.Config {
	root := moduleRoot()
	fromRoot := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(root, path)
	}
	o.ClusterConfig, o.Kubeconfig = fromRoot(o.ClusterConfig), fromRoot(o.Kubeconfig)
	return session.Config{
		Profile: fromRoot(o.Profile), ProfileAsGiven: o.Profile, Artifacts: fromRoot(session.ArtifactsDir(o.Artifacts)),
		Overrides: profile.Overrides(o.ClusterOptions), Deep: session.Deep(o.DeepOptions), RunLimit: o.RunLimit,
		Baseline: fromRoot(o.Baseline),
	}
}

// moduleRoot is needed because Ginkgo runs a suite in its package's folder.
func moduleRoot() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}
