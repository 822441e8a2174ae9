package history

import (
	"cmp"
	"slices"
	"sort"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Object is all that happened under one name.
type Object struct {
	ledger.Ref
	// Part and Copy are set where the harness made the object.
	Part ledger.Part
	Copy *Copy
	// Creator is the operator or neighbour that created the name's last object, if one did. See Write.TargetCreator.
	Creator  string
	Versions []*Version
	Steps    []Stamped[ledger.Step]
	Writes   []*Write
	// Related lists every copy that the object has ever led back to.
	Related []*Copy
	// Shared says that it has served copies of several names, so that none answers for it alone.
	Shared bool

	lineage ledger.Lineage
	// lineageFixed is set once an operator that did not create it has written to it.
	lineageFixed bool
	// firstSeen is the Seq of the first version with its present uid, and firstCopy that of the first copy with its name.
	firstSeen, firstCopy int
	// claims is in the order of the resourceVersions that the writes were answered with.
	claims    []*Write
	creations []creation
}

// Version is one stored state of an object.
type Version struct {
	Moment
	// Version lacks the content and the next three, so that the versions of a loop can share one.
	*ledger.Version
	ResourceVersion uint64
	Bytes           int
	Changes         []ledger.Change
	// Previous is nil for the first version that was seen of this uid.
	Previous *Version
	// LeftFilter is the Seq of the latest version, up to this one, that followed a match. It is 0 if there is none.
	LeftFilter int
	// Listed says that the object was already so when the harness began to follow its kind.
	Listed bool
}

// Copy is a control or a decoy, with what leads back to it.
type Copy struct {
	Moment
	ledger.Copy
	Self *Object
	// Refuted says that its scenario relied on rests that were none, and was started again.
	Refuted bool
	// Namesakes bear its name, and so its token, in other namespaces.
	Namesakes []*Copy
	// Members are the copy itself, its companions and its children.
	Members []*Object
	// Steps and Writes are those on any member. Writes also holds those that mention the token.
	Steps  []Stamped[ledger.Step]
	Writes []*Write
}

// Object returns the object of that name. If nothing is known of it, that is an empty one outside the History.
func (h *History) Object(ref ledger.Ref) *Object {
	if object := h.objects[ref]; object != nil {
		return object
	}
	return &Object{Ref: ref}
}

// NamespaceNamed is Object for a Namespace.
func (h *History) NamespaceNamed(name string) *Object {
	return h.Object(ledger.Ref{Resource: "namespaces", Name: name})
}

// IsAbsent reports whether an object is known not to exist. That takes a kind which the harness follows.
func (h *History) IsAbsent(object *Object) bool {
	return h.Resource(object.GroupResource()).Kind != "" && !object.Exists()
}

func (h *History) ensureObject(ref ledger.Ref) *Object {
	if h.objects[ref] == nil {
		h.objects[ref] = &Object{Ref: ref}
		resource := h.ensureResource(ref.GroupResource())
		resource.Objects = append(resource.Objects, h.objects[ref])
	}
	return h.objects[ref]
}

// Latest returns the newest version, or nil.
func (o *Object) Latest() *Version { return o.lastOfFirst(len(o.Versions)) }

// Exists reports whether the object was stored when it was last seen.
func (o *Object) Exists() bool { return o.Latest() != nil && !o.Latest().Deleted }

// At returns the newest version at or before a resourceVersion, or nil.
func (o *Object) At(resourceVersion uint64) *Version {
	return o.lastOfFirst(sort.Search(len(o.Versions), func(i int) bool { return o.Versions[i].ResourceVersion > resourceVersion }))
}

// Before returns the newest version that was recorded before an entry, or nil.
func (o *Object) Before(seq int) *Version {
	return o.lastOfFirst(sort.Search(len(o.Versions), func(i int) bool { return o.Versions[i].Seq >= seq }))
}

// lastOfFirst returns the newest of the first so many versions, or nil.
func (o *Object) lastOfFirst(count int) *Version {
	if count == 0 {
		return nil
	}
	return o.Versions[count-1]
}

// Step returns the copy's first step of a kind, and whether there is one.
func (c *Copy) Step(action ledger.Action) (Stamped[ledger.Step], bool) {
	return lists.Find(c.Steps, func(step Stamped[ledger.Step]) bool {
		return step.Entry.Action == action && step.Entry.Object == c.Object
	})
}

// StepsOf lists the steps of some kinds, on any of the copy's members.
func (c *Copy) StepsOf(actions ...ledger.Action) []Stamped[ledger.Step] {
	return lists.Where(c.Steps, func(step Stamped[ledger.Step]) bool { return slices.Contains(actions, step.Entry.Action) })
}

// LastInputBefore returns the harness's last request before an entry that changed the copy.
func (c *Copy) LastInputBefore(seq int) Stamped[ledger.Step] {
	for _, step := range slices.Backward(c.Steps) {
		if step.Entry.Action.Sends() && step.Entry.Began < seq {
			return step
		}
	}
	return Stamped[ledger.Step]{}
}

// FullyOwns reports whether an object is a child of the operator's that the profile lists under `owns`.
func (h *History) FullyOwns(object *Object) bool {
	return object.Creator == h.Operator && slices.ContainsFunc(object.Related, func(c *Copy) bool {
		return h.Policy.Watches[c.Watch].OwnsAll(object.Group, object.Resource)
	})
}

func (h *History) addCopy(entry ledger.Copy) {
	c := &Copy{Moment: h.Last, Copy: entry, Self: h.ensureObject(entry.Object)}
	c.Self.firstCopy = cmp.Or(c.Self.firstCopy, c.Seq)
	predecessor := h.byToken[entry.Token]
	h.Copies, h.byToken[entry.Token] = append(h.Copies, c), c
	if predecessor != nil {
		h.inherit(c, predecessor)
	}
	if original := h.byToken[entry.NamesakeOf]; original != nil {
		original.Namesakes = append(original.Namesakes, c)
	}
	h.addPlace(ledger.Place{Object: entry.Object, Part: ledger.Self, Token: entry.Token})
}

// inherit gives a copy that is made again the companions and the children that its first life has left.
func (h *History) inherit(c, predecessor *Copy) {
	for _, member := range predecessor.Members {
		if member.Copy == predecessor {
			member.Copy = c
		}
		if member.Exists() {
			h.link(member)
		}
	}
}

func (h *History) addPlace(place ledger.Place) {
	object := h.ensureObject(place.Object)
	object.Part, object.Copy = place.Part, h.byToken[place.Token]
	h.link(object)
	if place.Part == ledger.Installed {
		h.Installs = append(h.Installs, place.Object)
	}
}

func (h *History) addStep(entry ledger.Step) {
	if h.BeforeUpgrade() {
		// That was the doing of the earlier release's webhooks.
		entry.Admitted = nil
	}
	object, step := h.ensureObject(entry.Object), Stamped[ledger.Step]{h.Last, entry}
	object.Steps = append(object.Steps, step)
	if len(entry.Admitted) > 0 {
		h.Admitted = lists.AppendNew(h.Admitted, object)
	}
	if entry.Action.Sends() {
		h.OpenRound().Steps = append(h.OpenRound().Steps, step)
	}
	if object.Copy != nil {
		object.Copy.Steps = append(object.Copy.Steps, step)
	}
}

func (h *History) addVersion(entry ledger.Version) {
	object := h.ensureObject(entry.Object)
	version := object.newVersion(h.Last, entry)
	if latest := object.Latest(); latest != nil && latest.UID == entry.UID {
		if version.Previous, version.LeftFilter = latest, latest.LeftFilter; len(latest.Matches) > 0 {
			version.LeftFilter = version.Seq
		}
	}
	object.Versions, h.Versions = append(object.Versions, version), append(h.Versions, version)
	if version.Previous == nil {
		object.firstSeen, object.lineageFixed, object.Creator = version.Seq, false, object.creatorOf(version)
	}
	if !object.lineageFixed {
		object.lineage = entry.Lineage
	}
	h.byUID[entry.UID] = object
	if len(h.Processes) == 0 {
		h.EarlierManagers = lists.AppendNew(h.EarlierManagers, entry.Managers...)
	}
	resource := h.ensureResource(entry.Object.GroupResource())
	resource.Observed, version.Listed = max(resource.Observed, entry.ResourceVersion), resource.Kind == ""
	if !entry.Deleted {
		h.link(object)
	}
}

// SkipsVersion reports whether a write or a step stored a version in the range (after, upTo] that the ledger lacks.
func (o *Object) SkipsVersion(after, upTo uint64) bool {
	lacks := func(stored uint64) bool {
		version := o.At(stored)
		return stored > after && stored <= upTo && (version == nil || version.ResourceVersion != stored)
	}
	return slices.ContainsFunc(o.claims, func(w *Write) bool { return lacks(w.resourceVersion) }) ||
		slices.ContainsFunc(o.Steps, func(step Stamped[ledger.Step]) bool { return lacks(step.Entry.ResourceVersion) })
}
