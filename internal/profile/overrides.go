package profile

import (
	"flag"
	"strings"
)

// Overrides is what the command line says about the cluster. framework.ClusterOptions documents each field.
type Overrides struct {
	Provider, KubernetesVersion string
	ClusterConfig               string
	Reuse                       string
	Kubeconfig, Context         string
	Registry, RecorderImage     string
	Keep                        bool
}

// override ties a flag to the key under `cluster` that it replaces.
type override struct {
	flag, key, usage string
	value            *string
}

func (o *Overrides) table() []override {
	return []override{
		{"provider", "provider", "where to run: " + strings.Join(providers, ", "), &o.Provider},
		{"kubernetes-version", "version", "Kubernetes version, such as 1.34", &o.KubernetesVersion},
		{"cluster-config", "config", "config file for the cluster that is made", &o.ClusterConfig},
		{"reuse", "reuse", "name of a kind cluster to run in, which is left as it was", &o.Reuse},
		{"kubeconfig", "kubeconfig", "kubeconfig of an existing cluster to run in, which is left as it was", &o.Kubeconfig},
		{"context", "context", "context in that kubeconfig (default its current one)", &o.Context},
		{"registry", "registry", "host and path to push the recorder's image to, where it cannot be loaded", &o.Registry},
		{"recorder-image", "recorderImage", "image of this same handsoff, in place of the one that it builds", &o.RecorderImage},
	}
}

// Register defines a flag for each field.
func (o *Overrides) Register(flags *flag.FlagSet) {
	for _, each := range o.table() {
		// controller-runtime defines --kubeconfig in any program that imports it.
		if taken := flags.Lookup(each.flag); taken != nil {
			taken.Value = sharedFlag{taken.Value, each.value}
		} else {
			flags.StringVar(each.value, each.flag, "", each.usage)
		}
	}
	flags.BoolVar(&o.Keep, "keep", false, "leave the cluster, or what the run made in it, and say how to reach it; a kept local cluster is used again")
}

type sharedFlag struct {
	flag.Value
	copy *string
}

func (f sharedFlag) Set(text string) error {
	*f.copy = text
	return f.Value.Set(text)
}

// Flags returns the words that would give these overrides again, but for --keep.
func (o Overrides) Flags() []string {
	var words []string
	for _, each := range o.table() {
		if *each.value != "" {
			words = append(words, "--"+each.flag, *each.value)
		}
	}
	return words
}
