package yamlfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	kubectl "sigs.k8s.io/yaml"
)

// dumpOf has pods of about 9 KB, two fifths of it managedFields, as a real cluster's are.
func dumpOf(pods int) string {
	var env, managed strings.Builder
	for i := range 110 {
		fmt.Fprintf(&env, "    - name: VAR_%d\n      value: some-%[1]d\n", i)
		if i < 40 {
			fmt.Fprintf(&managed, "      k:{\"name\":\"VAR_%d\"}:\n        .: {}\n        f:name: {}\n        f:value: {}\n", i)
		}
	}
	pod := asItem("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  managedFields:\n  - fieldsV1:\n" + managed.String() +
		"spec:\n  containers:\n  - name: main\n    env:\n" + env.String())
	return listOf(strings.Repeat(pod, pods))
}

// BenchmarkDump gives the time as a share of that of kubectl's own conversion, which it should stay below.
func BenchmarkDump(b *testing.B) {
	b.Chdir(b.TempDir())
	const pods = 500
	asYAML := []byte(dumpOf(pods))
	began := time.Now()
	compact, _ := kubectl.YAMLToJSON(asYAML)
	reference := time.Since(began)
	indented, _ := json.MarshalIndent(json.RawMessage(compact), "", "    ")

	for form, text := range map[string][]byte{"YAML": asYAML, "JSON": indented} {
		b.Run(form, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NewWithT(b).Expect(objectsOf(string(text))).To(HaveLen(pods))
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/reference.Seconds(), "x-kubectl")
		})
	}
}
