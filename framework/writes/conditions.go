package writes

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Condition is something that a write meets or does not. The functions that make one panic on
// an argument that no write can meet, since a misspelt condition would let NotTo always pass.
type Condition struct {
	says  string
	holds func(Write) bool
}

// That makes a condition of your own. says completes "a write ...", as in "that was refused".
func That(says string, holds func(Write) bool) Condition { return Condition{says, holds} }

var verbs = []string{"create", "update", "patch", "apply", "delete", "deletecollection"}

// Verb is met by a write with any of the verbs. A server-side apply is "apply", and not "patch".
func Verb(verb string, others ...string) Condition {
	wanted := append([]string{verb}, others...)
	for _, each := range wanted {
		require(slices.Contains(verbs, each), "Verb", each, "one of "+strings.Join(verbs, ", "))
	}
	return That("with the verb "+strings.Join(wanted, " or "), func(w Write) bool { return slices.Contains(wanted, w.Verb) })
}

// To is met by a write to a resource, such as "configmaps", "deployments.apps" or "pods/status".
// What is left out, be it the group or the subresource, may be any.
func To(resource string) Condition {
	require(resource != "" && resource == strings.ToLower(resource), "To", resource, "a resource in the lower-case plural, such as configmaps")
	name, subresource, _ := strings.Cut(resource, "/")
	return That("to "+resource, func(w Write) bool {
		return (name == w.Resource || w.ref().Is(name)) && (subresource == "" || subresource == w.Subresource)
	})
}

// Named is met by a write to an object whose name matches a glob, such as "app-*" or "kube-system/*".
func Named(glob string) Condition {
	_, err := path.Match(glob, "")
	require(err == nil && glob != "" && strings.Count(glob, "/") < 2, "Named", glob, "a glob for a name, or for namespace/name")
	return That("to an object named "+glob, func(w Write) bool {
		name := w.Name
		if strings.Contains(glob, "/") {
			name = w.Namespace + "/" + w.Name
		}
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// LargerThan is met by a write whose body has more bytes than that.
func LargerThan(bytes int) Condition {
	return That("larger than "+policy.Bytes(bytes).String(), func(w Write) bool { return w.Bytes > bytes })
}

// Changing is met by a write that changed the field at a JSON pointer, one below it, or one that holds it.
// A slash in a key is written ~1, as in "/metadata/labels/example.com~1owner".
func Changing(field string) Condition {
	requirePointer("Changing", field)
	return That("changing "+field, func(w Write) bool {
		return slices.ContainsFunc(w.Changed, func(changed string) bool { return within(changed, field) || within(field, changed) })
	})
}

// ChangingOnly is met by a write that changed nothing outside these JSON pointers.
func ChangingOnly(field string, others ...string) Condition {
	fields := append([]string{field}, others...)
	for _, each := range fields {
		requirePointer("ChangingOnly", each)
	}
	return That("changing only "+strings.Join(fields, " and "), func(w Write) bool {
		return !slices.ContainsFunc(w.Changed, func(changed string) bool {
			return !slices.ContainsFunc(fields, func(field string) bool { return within(changed, field) })
		})
	})
}

func within(field, parent string) bool { return pointer.Pointer(field).Within(pointer.Pointer(parent)) }

func requirePointer(function, field string) {
	require(strings.HasPrefix(field, "/") && !strings.HasSuffix(field, "/"), function, field, "a JSON pointer, such as /spec/replicas")
	keys := pointer.Pointer(field).Keys()
	isKeyed := len(keys) > 3 && keys[0] == "metadata" && slices.Contains([]string{"labels", "annotations", "finalizers"}, keys[1])
	require(!isKeyed, function, field, "a pointer in which a key's slash is written ~1")
}

func require(valid bool, function, argument, want string) {
	if !valid {
		panic(fmt.Sprintf("writes.%s: %q is not %s", function, argument, want))
	}
}

func meets(w Write, conditions []Condition) bool {
	return !slices.ContainsFunc(conditions, func(condition Condition) bool { return !condition.holds(w) })
}
