// Package profile loads a user's profile, and refuses a wrong one before any cluster starts.
package profile

import (
	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// spec is the file as written. docs/profile.md describes each key.
type spec struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Name       string          `json:"name"`
	Cluster    Cluster         `json:"cluster"`
	Operator   operatorSpec    `json:"operator"`
	Neighbours []operatorSpec  `json:"neighbours"`
	Setup      []string        `json:"setup"`
	Bystanders []string        `json:"bystanders"`
	Watches    []watchSpec     `json:"watches"`
	Pods       []node.Agent    `json:"pods"`
	Allow      []policy.Allow  `json:"allow"`
	Refusals   []policy.Allow  `json:"refusals"`
	Limits     runLimits       `json:"limits"`
	Skip       []Skip          `json:"skip"`
	Waivers    []policy.Waiver `json:"waivers"`
	FailOn     []string        `json:"failOn"`
}

// runLimits adds what no watch can have of its own, and no rule reads.
type runLimits struct {
	policy.Limits
	Idle policy.Duration `json:"idle"`
	Run  policy.Duration `json:"run"`
}

// Cluster says where the operator runs.
type Cluster struct {
	Provider      string   `json:"provider"`
	Version       string   `json:"version"`
	Config        string   `json:"config"`
	Image         string   `json:"image"`
	Reuse         string   `json:"reuse"`
	Kubeconfig    string   `json:"kubeconfig"`
	Context       string   `json:"context"`
	Registry      string   `json:"registry"`
	RecorderImage string   `json:"recorderImage"`
	Controllers   []string `json:"controllers"`
	Node          string   `json:"node"`
	OtherWriters  []string `json:"otherWriters"`
}

// Skip switches off one check, or a family.
type Skip struct {
	Check  string `json:"check"`
	Reason string `json:"reason"`
}

type watchSpec struct {
	Sample     string             `json:"sample"`
	Filter     filter.Spec        `json:"filter"`
	Excluded   []string           `json:"excluded"`
	Change     changeSpec         `json:"change"`
	Fields     []fieldSpec        `json:"fields"`
	Ready      readySpec          `json:"ready"`
	LargeInput pointer.Pointer    `json:"largeInput"`
	Passive    bool               `json:"passive"`
	Heartbeats []policy.Heartbeat `json:"heartbeats"`
	Owns       []policy.Owned     `json:"owns"`
	Limits     policy.Limits      `json:"limits"`

	LabelCompanions bool `json:"labelCompanions"`
}

type changeSpec struct {
	Path   pointer.Pointer `json:"path"`
	Values []yaml.Node     `json:"values"`
}

func (c *changeSpec) FromScalar(text string) error { return c.Path.UnmarshalText([]byte(text)) }

type fieldSpec struct {
	Path   pointer.Pointer `json:"path"`
	Values []yaml.Node     `json:"values"`
	Skip   string          `json:"skip"`
}

type readySpec struct {
	Expression  string `json:"expression"`
	Unreachable string `json:"unreachable"`
}

func (r *readySpec) FromScalar(text string) error {
	r.Expression = text
	return nil
}
