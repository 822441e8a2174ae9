package kind

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// imageVariable names the node image where nothing else does.
const imageVariable = "HANDSOFF_NODE_IMAGE"

const configVersion = "kind.x-k8s.io/v1alpha4"

// ReadConfig reads one of kind's own config files. No path gives one node.
func ReadConfig(path string) (*v1alpha4.Cluster, error) {
	config := &v1alpha4.Cluster{}
	if path == "" {
		return config, nil
	}
	at := yamlfile.Position{File: path}
	if roots, err := yamlfile.Documents(path); err != nil {
		return nil, err
	} else if len(roots) != 1 {
		return nil, at.Errorf("a kind config is one document, and this file has %d", len(roots))
	}
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	// Its empty documents change nothing.
	for err == nil {
		err = decoder.Decode(config)
	}
	switch {
	case config.APIVersion != configVersion || config.Kind != "Cluster":
		return nil, at.Errorf("a kind config starts with `kind: Cluster` and `apiVersion: %s`", configVersion)
	case !errors.Is(err, io.EOF):
		return nil, at.Errorf("%s", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
	}
	return config, nil
}

// setImages gives every node an image: the one that is named, else its own, else the variable's, else kind's for the version.
func setImages(config *v1alpha4.Cluster, named, version string) {
	if len(config.Nodes) == 0 {
		config.Nodes = []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}}
	}
	for i := range config.Nodes {
		node := &config.Nodes[i]
		node.Image = cmp.Or(named, node.Image, os.Getenv(imageVariable), stockImage(version))
	}
}

func controlPlanes(config *v1alpha4.Cluster) int {
	return len(slices.DeleteFunc(slices.Clone(config.Nodes), func(node v1alpha4.Node) bool { return node.Role == v1alpha4.WorkerRole }))
}

// skipElections saves a lone control plane seconds at its start, and from losing its Leases on a busy machine.
func skipElections(config *v1alpha4.Cluster) {
	if controlPlanes(config) == 1 {
		config.KubeadmConfigPatches = slices.Insert(config.KubeadmConfigPatches, 0, `kind: ClusterConfiguration
controllerManager: {extraArgs: {leader-elect: "false"}}
scheduler: {extraArgs: {leader-elect: "false"}}
`)
	}
}
