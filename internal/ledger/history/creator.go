package history

import (
	"net/http"
	"slices"
	"sort"
)

// creation is a write that made an object. One name may have several, with other people's objects in between.
type creation struct {
	by              string
	seq             int
	resourceVersion uint64
}

func (o *Object) addCreation(w *Write) {
	o.Creator, o.creations = w.Operator, append(o.creations, creation{w.Operator, w.Seq, w.resourceVersion})
}

// creatorOf names who made the object that a version is of, if a recorded write did.
func (o *Object) creatorOf(version *Version) string {
	for _, made := range slices.Backward(o.creations) {
		if made.resourceVersion > version.ResourceVersion {
			continue
		}
		first := sort.Search(len(o.Versions), func(i int) bool { return o.Versions[i].ResourceVersion >= made.resourceVersion })
		if first < len(o.Versions) && o.Versions[first].UID == version.UID {
			return made.by
		}
		break
	}
	return ""
}

// TargetCreator names who made the object that the write met, which a later one of that name says nothing of.
// For a write that met none, it is whoever made the name's last object.
func (w *Write) TargetCreator() string {
	target, found := w.Target, w.Found()
	if w.Response.Status == http.StatusNotFound || !w.Response.OK() && (found == nil || found.Deleted) {
		return target.Creator
	}
	for _, made := range slices.Backward(target.creations) {
		// The harness's own watch may not have shown that object yet.
		if made.seq <= w.Seq && (found == nil || found.ResourceVersion < made.resourceVersion) {
			return made.by
		}
	}
	if found == nil {
		return ""
	}
	return target.creatorOf(found)
}
