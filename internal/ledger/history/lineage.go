package history

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// maxGenerations ends a walk through owners that form a circle.
const maxGenerations = 8

// Ancestors returns the known owners of an object with that lineage, the nearest first.
func (h *History) Ancestors(object *Object, lineage ledger.Lineage) []*Object {
	var ancestors []*Object
	owners := slices.Concat(lineage.Owners, object.lineage.Owners)
	for range maxGenerations {
		var next []ledger.Owner
		for _, reference := range owners {
			if owner := h.owner(object, reference); owner != nil && !slices.Contains(ancestors, owner) {
				ancestors, next = append(ancestors, owner), append(next, owner.lineage.Owners...)
			}
		}
		owners = next
	}
	return ancestors
}

func (h *History) owner(child *Object, reference ledger.Owner) *Object {
	if owner := h.byUID[reference.UID]; owner != nil {
		if owner.Latest().UID != reference.UID {
			// Its name has passed to another object.
			return nil
		}
		return owner
	}
	// The operator may act on a copy before the harness's own watch has shown it.
	for _, c := range slices.Backward(h.Copies) {
		if c.Object.Name == reference.Name && h.Kind(c.Object) == reference.Kind &&
			(c.Object.Namespace == "" || c.Object.Namespace == child.Namespace) {
			return c.Self
		}
	}
	return nil
}

// AncestorsOf returns the known owners of a write's target, the nearest first.
func (h *History) AncestorsOf(w *Write) []*Object { return h.Ancestors(w.Target, w.lineage()) }

// defines reports whether a write's metadata says what its target is for. On someone else's
// object it does not, or an operator could make anything a child by naming a copy on it.
func (h *History) defines(w *Write) bool {
	return w.IsCreate() || w.Created() || h.IsAbsent(w.Target) || w.Target.Name == "" || w.Target.Creator == w.Operator
}

// lineage is what the write adds to its target's own.
func (w *Write) lineage() ledger.Lineage {
	if w.definesTarget {
		return w.Lineage
	}
	inName := lists.Where(w.Tokens, func(token string) bool { return strings.Contains(w.Target.Name, token) })
	return ledger.Lineage{Tokens: inName}
}

// predates reports whether the object was there before the copy, or before any earlier one of its name.
func (o *Object) predates(c *Copy) bool { return o.Exists() && o.firstSeen < c.Self.firstCopy }

// related returns the copies that the object now leads back to, given what a request adds to its lineage.
// shared says that it names copies of several names, also ones that it predates and so is no child of.
func (h *History) related(object *Object, sent ledger.Lineage) (related []*Copy, shared bool) {
	if object.Copy != nil {
		return []*Copy{object.Copy}, false
	}
	if object.Part != "" || object.IsEvent() {
		return nil, false
	}
	named := slices.Clone(object.Related)
	addTokens := func(bearer *Object, tokens []string) {
		for _, c := range h.copiesNamed(tokens, bearer.Namespace) {
			named = lists.AppendNew(named, c)
			if !object.predates(c) && !bearer.predates(c) {
				related = lists.AppendNew(related, c)
			}
		}
	}
	ancestors := h.Ancestors(object, sent)
	for _, ancestor := range ancestors {
		c := ancestor.Copy
		if c == nil {
			continue
		}
		named = lists.AppendNew(named, c)
		// An operator may share a child of its own with a later copy, by making that an owner too.
		if object.Creator != "" || !object.predates(c) {
			related = lists.AppendNew(related, c)
		}
	}
	addTokens(object, slices.Concat(sent.Tokens, object.lineage.Tokens))
	for _, ancestor := range ancestors {
		if ancestor.Part == "" {
			addTokens(ancestor, ancestor.lineage.Tokens)
		}
	}
	if len(related) == 0 {
		if c := h.relatedByPlace(object); c != nil && !object.predates(c) {
			related, named = []*Copy{c}, lists.AppendNew(named, c)
		}
	}
	return related, object.Shared || slices.ContainsFunc(named, func(c *Copy) bool { return c.Self != named[0].Self })
}

// copiesNamed returns the copies that some tokens stand for. One that namesakes share
// stands for the namesake in whose namespace it is found, or whose own token is beside it.
func (h *History) copiesNamed(tokens []string, namespace string) (copies []*Copy) {
	for _, token := range tokens {
		c := h.byToken[token]
		if c == nil {
			continue
		}
		isMeant := func(namesake *Copy) bool {
			return namesake.Object.Namespace == namespace || slices.Contains(tokens, namesake.Token)
		}
		if i := slices.IndexFunc(c.Namesakes, isMeant); i >= 0 {
			c = c.Namesakes[i]
		}
		copies = lists.AppendNew(copies, c)
	}
	return copies
}

// HasFixedName reports whether the copy's name lacks its token, so that other copies may have had it.
func (c *Copy) HasFixedName() bool { return !strings.Contains(c.Object.Name, c.Token) }

// relatedByPlace finds the copy that is the object's namespace, or one with a fixed name that it is named after.
func (h *History) relatedByPlace(object *Object) *Copy {
	if namespace := h.objects[ledger.Ref{Resource: "namespaces", Name: object.Namespace}]; namespace != nil && namespace.Part == ledger.Self {
		return namespace.Copy
	}
	for _, c := range slices.Backward(h.Copies) {
		if !c.HasFixedName() || !strings.Contains(object.Name, c.Object.Name) || object.IsLease() {
			continue
		}
		// A name such as "cluster" proves too little to blame a write on, but enough to show a reaction.
		alone := !strings.Contains(c.Object.Namespace, c.Token)
		if !alone && c.Object.Namespace == object.Namespace ||
			alone && c.Role != ledger.Decoy && c.Self.Copy == c && object.Creator != "" {
			return c
		}
	}
	return nil
}

func (h *History) link(object *Object) {
	var related []*Copy
	related, object.Shared = h.related(object, ledger.Lineage{})
	for _, c := range related {
		if !slices.Contains(object.Related, c) {
			object.Related, c.Members = append(object.Related, c), append(c.Members, object)
		}
	}
}

// MadeByRun reports whether the harness or an operator made the object, its namespace or an owner, or it leads back to a copy.
func (h *History) MadeByRun(object *Object) bool {
	return len(object.Related) > 0 || slices.ContainsFunc(
		append(h.Ancestors(object, ledger.Lineage{}), object, h.objects[ledger.Ref{Resource: "namespaces", Name: object.Namespace}]),
		func(object *Object) bool { return object != nil && (object.Part != "" || object.Creator != "") })
}
