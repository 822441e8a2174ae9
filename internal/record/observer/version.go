package observer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// snapshot is an object's latest version, kept as JSON since that is a tenth of the memory.
type snapshot struct {
	uid, resourceVersion string
	content              []byte
	owners               []metav1.OwnerReference
	// labels is kept for namespaces.
	labels   map[string]string
	managers map[managerKey]managerState
}

type managerKey struct{ name, operation, subresource string }

type managerState struct {
	at time.Time
	// fields is the size of the set that it holds, and bytes that of its whole entry.
	fields, bytes int
}

func (s snapshot) object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	_ = object.UnmarshalJSON(s.content) // It was marshalled from one.
	return object
}

func (o *Observer) record(resource schema.GroupVersionResource, object *unstructured.Unstructured, deleted bool) {
	ref := kube.Ref(resource, object)
	previous := o.snapshotOf(ref)
	if previous.resourceVersion == object.GetResourceVersion() && !deleted {
		return
	}
	o.Secrets.Learn(object)
	managedFields := object.GetManagedFields()
	current := takeSnapshot(ref, object, managedFields)

	version := o.describe(object)
	version.Object, version.Deleted, version.Bytes, version.Content = ref, deleted, len(current.content), current.content
	version.NotWorking = o.notWorking(ref, object)
	version.StatusSubresource = slices.ContainsFunc(managedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" })
	o.Generated.Stored(ref, version.ResourceVersion, current.content)
	if o.Foreign(ref) {
		version.Content, version.Withheld = nil, ledger.WithheldForeign
	} else if ref.IsSecret() {
		version.Content, _ = json.Marshal(redact.Object(object))
	}
	if previous.uid == current.uid {
		version.Changes = diff(previous.object().Object, object.Object)
	} else {
		previous = snapshot{}
	}
	version.Managers, version.ManagedBytes = creditedManagers(previous, current), managedBytes(previous, current)
	if len(version.Managers) == 0 {
		version.Managers = holdersOf(version.Changes, managedFields)
	}

	o.mu.Lock()
	o.latest[ref] = current
	if deleted {
		delete(o.latest, ref)
	}
	o.mu.Unlock()
	o.Journal.Record(ledger.Entry{Version: &version})
}

func (o *Observer) notWorking(ref ledger.Ref, object *unstructured.Unstructured) string {
	for i, watch := range o.Profile.Watches {
		if !watch.Covers(filter.Subject{Object: object}) || !o.Profile.Policy.Watches[i].NeedsWorkingState {
			continue
		}
		isControl := history.Read(o.Journal, func(h *history.History) bool {
			known := h.Object(ref)
			return known.Part == ledger.Self && known.Copy.Watch == i && (known.Copy.Role == ledger.Control || known.Copy.Role == ledger.VariedControl)
		})
		if isControl {
			return watch.NotWorking(object)
		}
	}
	return ""
}

// takeSnapshot also strips the object of its managedFields.
func takeSnapshot(ref ledger.Ref, object *unstructured.Unstructured, managedFields []metav1.ManagedFieldsEntry) snapshot {
	taken := snapshot{
		uid: string(object.GetUID()), resourceVersion: object.GetResourceVersion(),
		owners: object.GetOwnerReferences(), managers: map[managerKey]managerState{},
	}
	for _, entry := range managedFields {
		if entry.Time != nil && entry.FieldsV1 != nil {
			key := managerKey{entry.Manager, string(entry.Operation), entry.Subresource}
			taken.managers[key] = managerState{at: entry.Time.Time, fields: entry.FieldsV1.Size(), bytes: entry.Size()}
		}
	}
	if ref.Is("namespaces") {
		taken.labels = object.GetLabels()
	}
	object.SetManagedFields(nil)
	taken.content, _ = json.Marshal(object.Object) // It came from JSON.
	return taken
}

// creditedManagers names who gained a field or wrote later. One who lost a field did not act.
func creditedManagers(previous, current snapshot) []string {
	var names []string
	for key, now := range current.managers {
		if before := previous.managers[key]; now.at.After(before.at) || now.fields > before.fields {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// managedBytes gives what each manager's entries have gained. It leaves out those that kept their size.
func managedBytes(previous, current snapshot) map[string]int {
	gained := map[string]int{}
	for key, state := range current.managers {
		gained[key.name] += state.bytes
	}
	for key, state := range previous.managers {
		gained[key.name] -= state.bytes
	}
	maps.DeleteFunc(gained, func(_ string, bytes int) bool { return bytes == 0 })
	return gained
}

// holdersOf names who holds the labels and annotations that were set. A second
// write to the same fields within one second leaves no other trace in managedFields.
func holdersOf(changes []ledger.Change, managedFields []metav1.ManagedFieldsEntry) []string {
	var names []string
	for _, entry := range managedFields {
		var held struct {
			Metadata map[string]map[string]struct{} `json:"f:metadata"`
		}
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &held) != nil {
			continue
		}
		for _, change := range changes {
			if keys := change.Path.Keys(); len(keys) == 3 && keys[0] == "metadata" {
				if _, holds := held.Metadata["f:"+keys[1]]["f:"+keys[2]]; holds {
					names = append(names, entry.Manager)
				}
			}
		}
	}
	return slices.Compact(names)
}

// selectable are the built-in fields that operators commonly select on, beside those in the profile.
var selectable = map[string][]string{
	"Pod":    {"spec.nodeName", "spec.schedulerName", "spec.serviceAccountName", "status.phase"},
	"Secret": {"type"},
}

func (o *Observer) describe(object *unstructured.Unstructured) ledger.Version {
	version := ledger.Version{
		UID: string(object.GetUID()), ResourceVersion: kube.Revision(object.GetResourceVersion()),
		Lineage: o.Tokens.Lineage(object), Labels: object.GetLabels(),
		Fields: map[string]string{}, Annotations: map[string]int{},
	}
	version.Deleting, version.Finalizers = object.GetDeletionTimestamp() != nil, object.GetFinalizers()
	if redact.IsSecret(object) {
		version.Marker = o.Marker.Find(fmt.Append(nil, object.GetLabels(), object.GetAnnotations()))
	}
	for key, value := range object.GetAnnotations() {
		version.Annotations[key] = len(key) + len(value)
	}

	subject, paths := filter.Subject{Object: object}, selectable[object.GetKind()]
	for _, watch := range o.Profile.Watches {
		if watch.Covers(subject) {
			paths = slices.Concat(paths, watch.Filter.FieldPaths())
			subject.NamespaceLabels = o.namespaceLabels(object.GetNamespace())
		}
	}
	for _, path := range paths {
		version.Fields[path] = ""
		if value, ok := pointer.Dotted(path).Get(object.Object); ok {
			version.Fields[path] = fmt.Sprint(value)
		}
	}
	version.Matches = o.Profile.Matching(subject)
	if len(version.Matches) == 0 {
		version.Why = o.Profile.Why(subject)
	}
	return version
}

func (o *Observer) namespaceLabels(name string) map[string]string {
	if name == "" {
		return nil
	}
	if known := o.snapshotOf(ledger.Ref{Resource: "namespaces", Name: name}); known.uid != "" {
		return known.labels
	}
	// Two watches keep no order between them, so a new namespace may not have been seen yet.
	namespace, err := o.Client.Dynamic.Resource(Namespaces).Get(o.life, name, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	return namespace.GetLabels()
}
