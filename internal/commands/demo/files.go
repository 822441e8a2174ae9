package demo

import (
	"fmt"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamltext"
)

const profileFormat = `# The operator is built into handsoff. It stamps ConfigMaps that have the label demo/managed=true.
# With --faulty it marks every new one as busy before it looks at the label, and takes the mark off
# again. So a test that looks at the objects afterwards finds nothing.
apiVersion: handsoff/v2
kind: Profile
name: greeter
operator:
  command: %s
watches:
  - sample: configmap.yaml    # an object that the operator acts on
    filter:                   # what it claims; handsoff makes near misses of this
      labels: demo/managed=true
limits:
  window: 1s                  # how long to watch for late writes
`

const sample = `apiVersion: v1
kind: ConfigMap
metadata:
  name: sample
  labels:
    demo/managed: "true"
data:
  greeting: hello
`

// Write puts a profile that runs the command at path, and its sample beside it.
func Write(path string, command []string) error {
	return newfile.WriteAll(
		newfile.File{Path: filepath.Join(filepath.Dir(path), "configmap.yaml"), Content: sample},
		newfile.File{Path: path, Content: fmt.Sprintf(profileFormat, yamltext.List(command))},
	)
}
