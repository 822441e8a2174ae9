package history

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Access is a request as RBAC sees it. With no Resource, Name is a path.
type Access struct {
	ledger.Ref
	Verb, Subresource string
}

// Use is how the operator's requests for one Access fared.
type Use struct {
	Access
	// Asked and Answered are those of the latest.
	Asked, Answered Moment
	// Granted and Refused count them.
	Granted, Refused int
	// Refusal is the first that RBAC refused, with the Moment of its answer.
	Refusal Stamped[ledger.Response]
	// Created says that one of them made its object.
	Created bool
	// NeedsCreate marks the get that opens a WebSocket to a pod, on a cluster that asks RBAC for create too.
	NeedsCreate bool
}

// AccessOf returns what RBAC is asked for a request.
func AccessOf(request ledger.Request) Access {
	if request.Verb == "apply" {
		request.Verb = "patch"
	} else if request.ByGet {
		request.Verb = "get"
	}
	return Access{Ref: request.Object, Verb: request.Verb, Subresource: request.Subresource}
}

func (h *History) addUse(request ledger.Request) {
	if request.Operator != h.Operator {
		return
	}
	use := h.useOf(AccessOf(request))
	use.NeedsCreate = request.ByGet && h.webSocketsNeedCreate()
	use.Asked, h.asking[h.Last.Seq] = h.Last, use
}

// webSocketsNeedCreate holds from Kubernetes 1.35, and where the version is not known.
func (h *History) webSocketsNeedCreate() bool {
	running, err := version.ParseGeneric(h.Cluster.Version)
	return err != nil || running.AtLeast(version.MajorMinor(1, 35))
}

func (h *History) useOf(access Access) *Use {
	if h.uses[access] == nil {
		h.uses[access] = &Use{Access: access}
		h.Uses = append(h.Uses, h.uses[access])
	}
	return h.uses[access]
}

func (h *History) answerUse(response ledger.Response) {
	use := h.asking[response.Request]
	if use == nil {
		return
	}
	delete(h.asking, response.Request)
	use.Answered = h.Last
	switch {
	case response.Injected, response.Status == http.StatusUnauthorized, response.Status == http.StatusBadGateway:
	case response.Ungranted:
		if use.NeedsCreate && strings.Contains(response.Message, "cannot create") {
			use = h.useOf(Access{Ref: use.Ref, Verb: "create", Subresource: use.Subresource})
		}
		if use.Refused++; use.Refused == 1 {
			use.Refusal = Stamped[ledger.Response]{h.Last, response}
		}
	default:
		use.Granted, use.Created = use.Granted+1, use.Created || response.Status == http.StatusCreated
	}
}
