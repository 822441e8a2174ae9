// Package inventory lists what a run makes in a cluster that outlives it, so that exactly that can be removed.
// The list is kept in the cluster, where it outlives a killed run. Each entry is a Lease, since hardly
// any operator watches those. A label on the objects would not do: operators copy labels.
package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	coordinationapply "k8s.io/client-go/applyconfigurations/coordination/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

const (
	// homeLabel marks the namespace that holds a run's list.
	homeLabel       = "handsoff.test/run"
	entryAnnotation = "handsoff.test/made"
	// heartbeatName is the Lease that a live run renews, and keptName the one that it makes if it ends with no sweep.
	heartbeatName     = "pulse"
	keptName          = "kept"
	heartbeatInterval = 2 * time.Second
)

// Target is an object. With no Name it stands for all of its resource in a namespace that the run made.
type Target struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// IsNamespace reports whether the object is itself a namespace.
func (t Target) IsNamespace() bool {
	return t.Resource.GroupResource() == corev1.Resource("namespaces")
}

// entry is one line of the list: a Target, or a Manager whose finalizers may be removed.
type entry struct {
	Target
	// UID is empty while the object's creation has no known outcome.
	UID types.UID `json:",omitempty"`
	// Derived marks what a controller made for one of the run's objects. It goes by itself, unless a finalizer holds it.
	Derived bool   `json:",omitempty"`
	Manager string `json:",omitempty"`
	// listed is the API server's time of the entry's first writing.
	listed time.Time
}

func (e entry) leaseName() string {
	return fmt.Sprintf("made-%.12x", sha256.Sum256(fmt.Append(nil, e.Resource.GroupResource(), "/", e.Namespace, "/", e.Name, "/", e.Manager, e.Derived)))
}

// Inventory is a live run's list. A nil one keeps nothing, for a cluster that is deleted whole.
type Inventory struct {
	client *kube.Client
	home   string
	// lines maps each Lease's name to its *line, and namespaces holds the names of those that the run made.
	lines, namespaces sync.Map
}

type line struct {
	sync.Mutex
	stored bool
	uid    types.UID
}

// New returns a list to be kept in the namespace home. It changes nothing until Open.
func New(client *kube.Client, home string) *Inventory { return &Inventory{client: client, home: home} }

// Open makes the namespace, and shows the run to be alive until ctx ends.
func (i *Inventory) Open(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: i.home, Labels: map[string]string{homeLabel: i.home}}}
	if err := i.client.Create(ctx, namespace); err != nil {
		return fmt.Errorf("making the run's own namespace: %w", err)
	}
	i.namespaces.Store(i.home, true)
	go func() {
		for ticker := time.Tick(heartbeatInterval); ctx.Err() == nil; <-ticker {
			heartbeat := coordinationapply.Lease(heartbeatName, i.home).WithSpec(coordinationapply.LeaseSpec().WithRenewTime(metav1.NowMicro()))
			_, _ = i.leases().Apply(ctx, heartbeat, applying) // The next one may get through.
		}
	}()
	return nil
}

// Keep says that the run has ended, which spares Clean the wait for a heartbeat.
func (i *Inventory) Keep(ctx context.Context) error {
	_, err := i.leases().Apply(ctx, coordinationapply.Lease(keptName, i.home), applying)
	return err
}

var applying = metav1.ApplyOptions{FieldManager: kube.Manager, Force: true}

func (i *Inventory) leases() coordinationclient.LeaseInterface {
	return i.client.Typed.CoordinationV1().Leases(i.home)
}

// Owns reports whether the run made the namespace.
func (i *Inventory) Owns(namespace string) bool {
	if i == nil {
		return true
	}
	_, made := i.namespaces.Load(namespace)
	return made
}

// Made reports whether the run made the object, or its namespace.
func (i *Inventory) Made(target Target) bool {
	if i.Owns(target.Namespace) {
		return true
	}
	l := i.lock(entry{Target: target})
	defer l.Unlock()
	return l.uid != ""
}

// Intend is called before an object is created, so that no kill can come between its making and its listing.
func (i *Inventory) Intend(ctx context.Context, target Target) error {
	switch {
	case i == nil:
		return nil
	case i.Owns(target.Namespace):
		target.Name = ""
	case target.Name == "":
		// The API server will generate the name.
		return nil
	}
	return i.add(ctx, entry{Target: target})
}

// Confirm says that the object was created.
func (i *Inventory) Confirm(ctx context.Context, target Target, uid types.UID) error {
	if i.Owns(target.Namespace) {
		return nil
	}
	if target.IsNamespace() {
		i.namespaces.Store(target.Name, true)
	}
	return i.add(ctx, entry{Target: target, UID: uid})
}

// Withdraw says that the API server did not create the object.
func (i *Inventory) Withdraw(ctx context.Context, target Target) error {
	if i.Owns(target.Namespace) {
		return nil
	}
	e := entry{Target: target}
	l := i.lock(e)
	defer l.Unlock()
	if !l.stored || l.uid != "" {
		return nil
	}
	l.stored = false
	return client.IgnoreNotFound(i.leases().Delete(ctx, e.leaseName(), metav1.DeleteOptions{}))
}

// Touch is called before an operator writes to what belongs to the run, since that write may add a finalizer.
func (i *Inventory) Touch(ctx context.Context, target Target) error {
	switch {
	case i.Owns(target.Namespace):
		return i.Intend(ctx, target)
	case i.Made(target) || target.Name == "":
		return nil
	}
	return i.add(ctx, entry{Target: target, Derived: true})
}

// Credit names a field manager as an operator's, so that its finalizers do not outlast it.
func (i *Inventory) Credit(ctx context.Context, manager string) error {
	if i == nil {
		return nil
	}
	return i.add(ctx, entry{Manager: manager})
}

func (i *Inventory) lock(e entry) *line {
	found, _ := i.lines.LoadOrStore(e.leaseName(), &line{})
	l := found.(*line)
	l.Lock()
	return l
}

func (i *Inventory) add(ctx context.Context, e entry) error {
	l := i.lock(e)
	defer l.Unlock()
	if l.stored && (e.UID == "" || e.UID == l.uid) {
		return nil
	}
	text, _ := json.Marshal(e) // It holds only strings.
	lease := coordinationapply.Lease(e.leaseName(), i.home).WithAnnotations(map[string]string{entryAnnotation: string(text)})
	if _, err := i.leases().Apply(ctx, lease, applying); err != nil {
		return fmt.Errorf("listing what the run makes: %w", err)
	}
	l.stored, l.uid = true, e.UID
	return nil
}

func (i *Inventory) read(ctx context.Context) ([]entry, error) {
	leases, err := i.leases().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, lease := range leases.Items {
		each := entry{listed: lease.CreationTimestamp.Time}
		if json.Unmarshal([]byte(lease.Annotations[entryAnnotation]), &each) == nil {
			entries = append(entries, each)
		}
	}
	return entries, nil
}
