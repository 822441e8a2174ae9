package profile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// StrayBinding says so if a binding was plainly meant for the account of one of the operator's workloads, and names another. Otherwise it returns "".
func (p *Profile) StrayBinding() string {
	objects := slices.Concat(p.Operator.All(), p.Setup)
	accounts := workload.BoundAccounts(objects)
	for _, object := range p.Operator.Objects {
		pod, err := workload.Read(object.Unstructured)
		if !workload.Lasts(object.Unstructured) || err != nil {
			continue
		}
		name, namespace := workload.Account(pod), object.GetNamespace()
		isBound := slices.ContainsFunc(accounts, func(bound workload.BoundAccount) bool { return bound.Name == name })
		for _, bound := range accounts {
			theirs := cmp.Or(bound.Namespace, bound.Binding.GetNamespace())
			if exists(objects, theirs, bound.Name) || bound.Name == name && theirs == namespace || bound.Name != name && isBound {
				continue
			}
			text := fmt.Sprintf("%s %s (%s) is for the ServiceAccount %s/%s, and %s runs as %s/%s",
				bound.Binding.GetKind(), bound.Binding.GetName(), bound.Binding.Position, theirs, bound.Name, object.GetName(), namespace, name)
			if bound.Name == name {
				text += "; set `operator.namespace: " + theirs + "`"
			}
			return text
		}
	}
	return ""
}

func exists(objects []yamlfile.Object, namespace, account string) bool {
	return slices.ContainsFunc(objects, func(object yamlfile.Object) bool {
		return object.GetKind() == "ServiceAccount" && object.GetNamespace() == namespace && object.GetName() == account
	})
}
