package ledger_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestFactsAreMaskedAlikeBeforeAndAfterTheirSecretIsKnown(t *testing.T) {
	g, secrets := NewWithT(t), &redact.Secrets{}
	file, err := os.Create(filepath.Join(t.TempDir(), ledger.FileName))
	g.Expect(err).To(Succeed())
	defer file.Close()
	writer, remasker := ledger.NewWriter(file, secrets), ledger.NewRemasker(file, secrets)
	seq := 0
	write := func(entry ledger.Entry) {
		seq++
		entry.Seq = seq
		g.Expect(writer.Write(entry)).To(Succeed())
	}
	spill := func(value string) {
		ref := ledger.Ref{Group: "rabbitmq.com", Resource: "queues", Name: "rabbitmq-" + value}
		write(ledger.Entry{Request: &ledger.Request{Object: ref, LabelSelector: "k=" + value, Binary: []byte("\x00" + value)}})
		write(ledger.Entry{Version: &ledger.Version{
			Object: ref, Labels: map[string]string{"k": value}, Changes: []ledger.Change{{Path: pointer.To("data", value)}},
			Content: []byte(`{"rabbitmq":"` + value + `"}`),
		}})
	}

	write(ledger.Entry{Header: &ledger.Header{Format: ledger.FormatVersion, Operator: "rabbitmq-operator"}})
	spill("leak-one")
	for _, value := range []string{"leak-one", "leak-two", "rabbitmq"} {
		secrets.Add(value)
	}
	spill("leak-one")
	spill("leak-two")
	g.Expect(remasker.Remask(func() {})).To(Succeed())

	text, err := os.ReadFile(file.Name())
	g.Expect(err).To(Succeed())
	g.Expect(string(text)).NotTo(ContainSubstring("leak"))
	entries, _ := readAll(string(text))
	g.Expect(entries).To(HaveLen(7))
	request, version := entries[1].Request, entries[2].Version
	g.Expect(request).To(Equal(entries[3].Request))
	g.Expect(version).To(Equal(entries[4].Version))
	g.Expect(request.Object).To(And(Equal(version.Object), Not(Equal(entries[5].Request.Object)), HaveField("Name", HavePrefix("rabbitmq-"))))
	g.Expect(request.LabelSelector).To(Equal("k=" + version.Labels["k"]))
	g.Expect(request.Binary).To(BeEquivalentTo("\x00" + strings.Repeat("*", 8)))
	g.Expect(version.Content).To(BeEquivalentTo(`{"rabbitmq":"********"}`))
}
