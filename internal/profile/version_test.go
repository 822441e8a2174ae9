package profile

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// released is the example's profile as it was shipped for handsoff/v1, but for the program and the roles.
const released = `kind: Profile
name: stamper
operator:
  command: [env, --kubeconfig=$(KUBECONFIG), --probe=127.0.0.1:$(PORT), --leader-namespace=stamper-system]
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
    change: /data/greeting
`

func TestEveryVersionIsReadAsV2(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	sample := "{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}, data: {greeting: hello}}"
	g.Expect(os.WriteFile(filepath.Join(dir, "configmap.yaml"), []byte(sample), 0o600)).To(Succeed())
	loadAs := func(header string) *Profile {
		path := filepath.Join(dir, "profile.yaml")
		g.Expect(os.WriteFile(path, []byte(header+"\n"+released), 0o600)).To(Succeed())
		loaded, err := Load(path, Options{})
		g.Expect(err).To(Succeed())
		return loaded
	}

	current := loadAs("apiVersion: handsoff/v2")
	for _, header := range []string{"apiVersion: handsoff/v1", "# no version"} {
		g.Expect(loadAs(header)).To(Equal(current), header)
	}
}
