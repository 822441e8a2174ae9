package reads

import (
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// uncached returns the pages of the lists that are no informer's. An informer goes on to watch from where its list ends.
func uncached(views []*history.View) (pages []*history.View) {
	type collection struct {
		object         ledger.Ref
		labels, fields string
	}
	// latest holds the pages of the last list of each collection.
	latest, ofInformer := map[collection][]*history.View{}, map[*history.View]bool{}
	for _, view := range views {
		of := collection{view.Object, view.LabelSelector, view.FieldSelector}
		switch {
		case view.Verb == "watch":
			for _, page := range latest[of] {
				ofInformer[page] = view.From == 0 || view.From == page.Reached
			}
			delete(latest, of)
		case view.Status != http.StatusOK, view.Object.Name != "":
			// A list of one name costs what a get does.
		case view.Continues:
			latest[of], pages = append(latest[of], view), append(pages, view)
		default:
			latest[of], pages = []*history.View{view}, append(pages, view)
		}
	}
	return slices.DeleteFunc(pages, func(page *history.View) bool { return ofInformer[page] })
}

// tally sums up some lists.
type tally struct{ lists, bytes int }

func tallyOf(pages []*history.View) (sum tally) {
	for _, page := range pages {
		sum.bytes += page.Bytes
		if !page.Continues {
			sum.lists++
		}
	}
	return sum
}
