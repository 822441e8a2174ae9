package history

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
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

// kin returns the copies that the object now leads back to, given what a request adds to its lineage.
func (h *History) kin(object *Object, sent ledger.Lineage) []*Copy {
	if object.Copy != nil {
		return []*Copy{object.Copy}
	}
	if object.Part != "" || object.IsEvent() {
		return nil
	}
	var kin []*Copy
	tokens := slices.Concat(sent.Tokens, object.lineage.Tokens)
	for _, ancestor := range h.Ancestors(object, sent) {
		if ancestor.Copy != nil {
			kin = appendNew(kin, ancestor.Copy)
		} else if ancestor.Part == "" {
			tokens = append(tokens, ancestor.lineage.Tokens...)
		}
	}
	for _, token := range tokens {
		kin = appendNew(kin, h.byToken[token])
	}
	if len(kin) == 0 {
		kin = appendNew(kin, h.kinByPlace(object))
	}
	return kin
}

// kinByPlace finds the copy that is the object's namespace, or one with a fixed name that it is named after.
func (h *History) kinByPlace(object *Object) *Copy {
	if namespace := h.objects[ledger.Ref{Resource: "namespaces", Name: object.Namespace}]; namespace != nil && namespace.Part == ledger.Self {
		return namespace.Copy
	}
	for _, c := range slices.Backward(h.Copies) {
		if strings.Contains(c.Object.Name, c.Token) || !strings.Contains(object.Name, c.Object.Name) || object.IsLease() {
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
	for _, c := range h.kin(object, ledger.Lineage{}) {
		if !slices.Contains(object.Kin, c) {
			object.Kin, c.Members = append(object.Kin, c), append(c.Members, object)
		}
	}
}

func appendNew(copies []*Copy, c *Copy) []*Copy {
	if c == nil || slices.Contains(copies, c) {
		return copies
	}
	return append(copies, c)
}

// MadeByRun reports whether the harness or an operator made the object, its namespace or an owner, or it leads back to a copy.
func (h *History) MadeByRun(object *Object) bool {
	return len(object.Kin) > 0 || slices.ContainsFunc(
		append(h.Ancestors(object, ledger.Lineage{}), object, h.objects[ledger.Ref{Resource: "namespaces", Name: object.Namespace}]),
		func(object *Object) bool { return object != nil && (object.Part != "" || object.Creator != "") })
}
