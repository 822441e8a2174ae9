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
		NewWithT(t).Expect(ReadSecret([]byte(body)).Values).To(ConsistOf("one", "two"), body)
	}
}

func TestASecretsDataIsKeptApartFromItsMetadata(t *testing.T) {
	for _, body := range []string{
		`{"metadata":{"labels":{"l":"v"}},"data":{"a":"b25l"}}`,
		`[{"op":"add","path":"/metadata/labels/l","value":"v"},{"op":"add","path":"/stringData/a","value":"one"}]`,
	} {
		g, secret := NewWithT(t), ReadSecret([]byte(body))
		g.Expect(secret.Data).To(Equal(map[string][]byte{"a": []byte("one")}), body)
		g.Expect(secret.Metadata).To(MatchJSON(`{"labels":{"l":"v"}}`), body)
	}
}
