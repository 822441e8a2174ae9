// Command faulty is an operator with planted faults, each switched on by name.
// With none it is correct: it stamps what passes its filter with a hash.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	ctrl "sigs.k8s.io/controller-runtime"
)

// traits holds everything that can be switched on, by name.
var traits = merged(
	scopeFaults, webhookTraits, podFaults, sizeFaults, quietFaults, preserveFaults, residueFaults, secretFaults, restartFaults, eventFaults, rbacFaults,
	collisionTraits, coexistTraits, failureTraits, churnTraits, resyncTraits, readsTraits, upgradeTraits,
	tokenTraits, absences, harmless, staged, timingTraits, clockTraits, asShipped, atScale, appTraits, repairTraits, disturbedTraits,
)

func merged(sets ...map[string]trait) map[string]trait {
	all := map[string]trait{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

func main() {
	o := &operator{}
	names := pflag.StringSlice("with", nil, "faults and harmless habits: "+strings.Join(slices.Sorted(maps.Keys(traits)), ", "))
	pflag.StringSliceVar(&o.resources, "resource", []string{"configmaps.v1."}, "what to watch, as resource.version.group")
	pflag.StringVar(&o.prefix, "prefix", "demo", "prefix of its annotations")
	o.filter.bind(pflag.CommandLine)
	pflag.Parse()

	if err := run(o, *names); err != nil {
		log.Fatal(err)
	}
}

func run(o *operator, names []string) error {
	for _, name := range names {
		chosen, known := traits[name]
		if !known {
			return fmt.Errorf("nothing is called %q; see --help", name)
		}
		o.traits = append(o.traits, chosen)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	if err := o.connect(config); err != nil {
		return err
	}
	return o.run(ctrl.SetupSignalHandler())
}
