package wire

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestSecretValuesComeFromEveryKindOfWrite(t *testing.T) {
	for _, body := range []string{
		`{"data":{"a":"b25l","gone":null},"stringData":{"b":"two"}}`,
		"stringData: {a: one, b: two}",
		`[{"op":"add","path":"/data/a","value":"b25l"},{"op":"add","path":"/stringData","value":{"b":"two"}},{"op":"add","path":"/type","value":"x"}]`,
		`{"metadata":{"annotations":{"last-applied":"{\"stringData\":{\"old\":\"two\"}}"}},"data":{"a":"b25l"}}`,
	} {
		NewWithT(t).Expect(SecretValues([]byte(body))).To(ConsistOf("one", "two"), body)
	}
}
