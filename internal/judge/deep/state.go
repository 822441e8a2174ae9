package deep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// State is a copy with its companions and the operator's children. Its keys and values hold nothing that tells one copy from another.
type State map[ledger.Ref]member

type member struct {
	// ref is its real name.
	ref    ledger.Ref
	fields map[pointer.Pointer]string
	// isChild says that the operator made it, and isClaim that another controller did.
	isChild, isClaim bool
	// theirs are the parts that other writers have changed. They are not in fields, and are compared with no other copy's.
	theirs []pointer.Pointer
}

func (m member) leavesOut(path pointer.Pointer) bool {
	return slices.ContainsFunc(m.theirs, path.Within)
}

// claimFields are what counts of a PersistentVolumeClaim that a StatefulSet's controller made. What other controllers make beside it
// only mirrors a child.
var claimFields = regexp.MustCompile(`^/spec/(resources|accessModes|storageClassName)`)

// bookkeeping is what the API server sets.
var bookkeeping = regexp.MustCompile(`^/metadata/(name|generateName|namespace|uid|resourceVersion|generation|\w+Timestamp|deletionGracePeriodSeconds|selfLink)$`)

// tokenVolume is the one that admission gives each pod.
var tokenVolume = regexp.MustCompile(`kube-api-access-\w{5}`)

var uid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// StateOf reads a copy's objects as they were last stored.
func StateOf(h *history.History, c *history.Copy, stored func(ledger.Ref) *unstructured.Unstructured) State {
	names := []string{c.Token, "$(TOKEN)"}
	for _, object := range c.Members {
		if object.Part != "" && object.Namespace != "" {
			names = append([]string{object.Namespace, "$(NAMESPACE)"}, names...)
		}
	}
	anonymous := strings.NewReplacer(names...)
	deleted := c.Self.Latest() != nil && (c.Self.Latest().Deleted || c.Self.Latest().Deleting)
	state := State{}
	for _, object := range c.Members {
		content, isOthers := stored(object.Ref), object.Part == "" && object.Creator != h.Operator
		switch {
		case content == nil, isOthers && !object.Is("persistentvolumeclaims"), object.IsLease(), object.Shared:
			continue
		case len(content.GetFinalizers()) == 0 && (content.GetDeletionTimestamp() != nil || deleted && len(content.GetOwnerReferences()) > 0):
			// It will go by itself.
			continue
		}
		f := flattener{fields: map[pointer.Pointer]string{}, anonymous: anonymous, generation: fmt.Sprint(content.GetGeneration())}
		f.flatten("", content.Object)
		others := setByOthers(h, object)
		for path := range f.fields {
			if bookkeeping.MatchString(string(path)) || ledger.IsHarnessMark(string(path)) || isOthers && !claimFields.MatchString(string(path)) ||
				policy.Beats(h.Heartbeats(c), path) || slices.ContainsFunc(others, path.Within) {
				delete(f.fields, path)
			}
		}
		key := object.Ref
		key.Namespace, key.Name = anonymous.Replace(key.Namespace), anonymous.Replace(key.Name)
		state[key] = member{ref: object.Ref, fields: f.fields, isChild: object.Part == "" && !isOthers, isClaim: isOthers, theirs: others}
	}
	return state
}

// setByOthers lists the marks that other writers have changed, and whole each other part that they have.
func setByOthers(h *history.History, object *history.Object) (paths []pointer.Pointer) {
	for _, version := range object.Versions {
		if w := object.Author(version); w != nil && w.Operator == h.Operator || object.ByHarness(version) || len(version.Managers) == 0 {
			continue
		}
		for _, change := range version.Changes {
			switch keys := change.Path.Keys(); keys[0] {
			case "metadata":
				paths = append(paths, change.Path)
			case "status":
				paths = append(paths, "/status")
			default:
				paths = append(paths, pointer.To(keys[:min(len(keys), 2)]...))
			}
		}
	}
	return paths
}

type flattener struct {
	fields     map[pointer.Pointer]string
	anonymous  *strings.Replacer
	generation string
}

func (f flattener) flatten(at pointer.Pointer, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			f.flatten(at.Child(f.anonymous.Replace(key)), inner)
		}
	case []any:
		taken := map[string]bool{}
		for i, item := range value {
			key := f.general(keyOf(at, i, item))
			for taken[key] {
				key += again
			}
			taken[key] = true
			f.flatten(at.Child(key), item)
		}
	default:
		text := fmt.Sprint(value)
		if strings.HasSuffix(string(at), "/observedGeneration") && text == f.generation {
			text = "current"
		}
		f.fields[at] = f.general(text)
	}
}

// again marks the key of an item that is in its list once more.
const again = " (again)"

func (f flattener) general(text string) string {
	text = uid.ReplaceAllLiteralString(timestamps.Mask(f.anonymous.Replace(text)), "UID")
	return tokenVolume.ReplaceAllLiteralString(text, "kube-api-access")
}

// longestKey keeps a script out of a path.
const longestKey = 100

// keyOf names an item so that the order of finalizers, conditions and the like does not count.
func keyOf(list pointer.Pointer, index int, item any) string {
	if text, isText := item.(string); isText && len(text) <= longestKey {
		return text
	}
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	if strings.HasSuffix(string(list), "/conditions") {
		name, _ = fields["type"].(string)
	}
	return cmp.Or(name, strconv.Itoa(index))
}
