package profile

import "go.yaml.in/yaml/v3"

type operatorSpec struct {
	Name      string            `json:"name"`
	Build     []string          `json:"build"`
	Command   []string          `json:"command"`
	Manifests []string          `json:"manifests"`
	Kustomize string            `json:"kustomize"`
	Helm      *helmSpec         `json:"helm"`
	Namespace string            `json:"namespace"`
	Images    map[string]string `json:"images"`
	Env       map[string]string `json:"env"`
	RBAC      []string          `json:"rbac"`
	Workload  string            `json:"workload"`
	Container string            `json:"container"`
	Webhooks  *bool             `json:"webhooks"`

	InClusterConfig *bool `json:"inClusterConfig"`

	Clock string `json:"clock"`

	UpgradeFrom *operatorSpec `json:"upgradeFrom"`
}

type helmSpec struct {
	Chart   string               `json:"chart"`
	Release string               `json:"release"`
	Values  []string             `json:"values"`
	Set     map[string]yaml.Node `json:"set"`
}

func (h *helmSpec) FromScalar(text string) error {
	h.Chart = text
	return nil
}
