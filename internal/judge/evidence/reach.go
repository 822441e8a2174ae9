// Package evidence decides whether a History shows what a pass needs. A dead
// operator writes nothing, so the absence of a finding is not enough.
package evidence

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Reached checks that the running operator was sent an object as the harness last left it. filtered says that it has provably asked not to be.
func Reached(h *history.History, object *history.Object) (filtered bool, missing string) {
	switch process, version := h.Process(h.Operator), required(object); {
	case version == nil:
		return false, fmt.Sprintf("the harness's own watch did not show %s %s", h.Kind(object.Ref), object.Path())
	case version.Deleted && version.Seq < process.Started.Seq, delivered(process, object, version):
		return false, ""
	case isFiltered(process, version):
		return true, ""
	}
	return false, fmt.Sprintf("%s %s did not reach %s in a list or a watch", h.Kind(object.Ref), object.Path(), h.Operator)
}

// required returns the version that the harness's last step left, or nil while that has not been seen.
func required(object *history.Object) *history.Version {
	if len(object.Versions) == 0 {
		return nil
	}
	for _, step := range slices.Backward(object.Steps) {
		switch latest := object.Latest(); {
		case step.Entry.Gone && latest.Deleted:
			return latest
		case step.Entry.Gone:
			// The operator may have created it again.
			deletion, _ := lists.Find(object.Versions, func(v *history.Version) bool { return v.Deleted && v.Seq > step.Entry.Began })
			return deletion
		case latest.ResourceVersion < step.Entry.ResourceVersion:
			return nil
		case step.Entry.ResourceVersion > 0 && !latest.Deleted:
			return object.At(step.Entry.ResourceVersion)
		}
	}
	if !object.Exists() {
		return object.Latest()
	}
	return object.Versions[0]
}

func delivered(process *history.Process, object *history.Object, version *history.Version) bool {
	if process.Receipt(object).ResourceVersion >= version.ResourceVersion {
		return true
	}
	// A list shows a deletion by leaving the object out.
	return version.Deleted && slices.ContainsFunc(process.Views, func(view *history.View) bool {
		return view.Object.GroupResource() == object.GroupResource() &&
			view.Reached >= version.ResourceVersion && version.SelectedBy(view.Request)
	})
}

// isFiltered reports whether the process looks at the resource, and only in ways that leave the version out.
func isFiltered(process *history.Process, version *history.Version) bool {
	views := OpenWatches(process, version.Object.GroupResource())
	if len(views) == 0 {
		for _, view := range process.Views {
			if view.Object.GroupResource() == version.Object.GroupResource() && view.Verb == "list" &&
				view.Status == http.StatusOK && view.Seq > version.Seq {
				views = append(views, view)
			}
		}
	}
	return len(views) > 0 && !slices.ContainsFunc(views, func(view *history.View) bool { return version.SelectedBy(view.Request) })
}

// OpenWatches lists a process's watches of a resource that are streaming.
func OpenWatches(process *history.Process, resource schema.GroupResource) []*history.View {
	var open []*history.View
	for _, view := range process.Views {
		if view.Open() && view.Object.GroupResource() == resource {
			open = append(open, view)
		}
	}
	return open
}

// Watched lists the resources on which an operator has a watch open.
func Watched(h *history.History, operator string) []schema.GroupResource {
	var resources []schema.GroupResource
	for _, view := range h.Process(operator).Views {
		if resource := view.Object.GroupResource(); view.Open() && !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources
}

// Sees checks that the operator was sent a control as the harness last left it, and otherwise says why not.
func Sees(h *history.History, control *history.Object) string {
	process, version := h.Process(h.Operator), required(control)
	if version != nil && (version.Deleted || process.Receipt(control).ResourceVersion >= version.ResourceVersion) {
		return ""
	}
	resource := control.GroupResource()
	var last *history.View
	for _, view := range process.Views {
		if view.Object.GroupResource() == resource {
			last = view
		}
	}
	switch {
	case process.Requests == 0:
		return h.Operator + " made no request through the recorder"
	case last == nil:
		return fmt.Sprintf("%s never listed or watched %s%s", h.Operator, resource, watchesInstead(h))
	case last.Status >= http.StatusBadRequest:
		return fmt.Sprintf("the API server refused %s's %s of %s with status %d", h.Operator, last.Verb, resource, last.Status)
	case version != nil && isFiltered(process, version):
		return fmt.Sprintf("%s's watch of %s leaves out the control %s; the profile's filter lacks %s",
			h.Operator, resource, control.Path(), describeView(last.Request))
	}
	return fmt.Sprintf("the control %s did not reach %s, which has no working watch of %s", control.Path(), h.Operator, resource)
}

func watchesInstead(h *history.History) string {
	var names []string
	for _, resource := range Watched(h, h.Operator) {
		names = append(names, resource.String())
	}
	if len(names) == 0 {
		return ""
	}
	return "; it watches " + strings.Join(names, ", ")
}

func describeView(request ledger.Request) string {
	var parts []string
	for _, part := range [][2]string{
		{"namespaces", request.Object.Namespace}, {"labels", request.LabelSelector}, {"fields", request.FieldSelector},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+": "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}
