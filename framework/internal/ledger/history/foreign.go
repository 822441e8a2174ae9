package history

import "github.com/handsoff-e2e/handsoff/framework/internal/ledger"

// Delivered is one version of an object, as the operator was sent it.
type Delivered struct {
	Object          *Object
	ResourceVersion uint64
}

func (h *History) addForeignDelivery(delivery ledger.Delivery) {
	view := h.views[delivery.Request]
	if !h.Cluster.Shared || view == nil || view.Operator != h.Operator {
		return
	}
	for _, item := range delivery.Objects {
		ref := view.Object
		ref.Namespace, ref.Name = item.Namespace, item.Name
		if object := h.Object(ref); object.Part == "" && len(object.Related) == 0 {
			h.ForeignDeliveries = append(h.ForeignDeliveries, Stamped[Delivered]{h.Last, Delivered{object, item.ResourceVersion}})
		}
	}
}
