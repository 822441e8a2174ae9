package report

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

// publishWithKey makes the artifacts of a run whose operator puts a secret into the key of a decoy's annotation.
func publishWithKey(t *testing.T, secret string) (dir string, published Report) {
	g, s := NewWithT(t), ledgertest.NewScript(t, "op")
	decoy := s.Copy(ledgertest.Created, ledger.Decoy, "kq7m2bb")
	request, revision := s.Send(ledger.Request{Verb: "patch", Object: decoy}), s.Revision()+1
	s.Add(ledger.Entry{Version: &ledger.Version{
		Object: decoy, UID: decoy.Name, ResourceVersion: revision,
		Changes: []ledger.Change{{Op: ledger.Add, Path: pointer.To("metadata", "annotations", "demo/"+secret)}},
	}})
	s.Answer(request, decoy, revision)
	unmasked, err := os.ReadFile(filepath.Join(s.Finish(), ledger.FileName))
	g.Expect(err).To(Succeed())

	folder, err := OpenFolder(t.TempDir())
	g.Expect(err).To(Succeed())
	defer folder.Close()
	secrets, entries := &redact.Secrets{}, ledgertest.Reader(string(unmasked))
	secrets.Add(secret)
	first, err := entries.Next()
	g.Expect(err).To(Succeed())
	journal := history.NewJournal(ledger.NewWriter(folder.Ledger, secrets), *first.Header)
	for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
		journal.Record(entry)
	}
	published = history.Review(journal, New).Masked(secrets)
	g.Expect(history.Review(journal, func(h *history.History) error { return folder.WriteLast(published, h) })).To(Succeed())
	return folder.Dir, published
}

func expectNoLeak(g Gomega, dir string, published Report) {
	g.Expect(Console(published, "")).To(And(ContainSubstring("annotation demo/"), Not(ContainSubstring("leak"))))
	for _, name := range []string{ledger.FileName, jsonFile, junitFile, markdownFile, pageFile} {
		g.Expect(os.ReadFile(filepath.Join(dir, name))).NotTo(ContainSubstring("leak"), name)
	}
}

func TestASecretInAKeyReachesNoArtifact(t *testing.T) {
	dir, published := publishWithKey(t, "leak0f3a9c71e2")
	expectNoLeak(NewWithT(t), dir, published)
}

func TestACauseIsTheSameWhicheverSecretStandsInItsKey(t *testing.T) {
	for field, secrets := range map[string][]string{
		"demo~1#":    {"leak0f3a9c71e2", "leakOfLettersOnly", "leak-in-2024-words", "leakage"},
		"demo~1mas#": {"db-kq7m2bb-leak", "my-kq7m2bb-leakier"},
	} {
		for _, secret := range secrets {
			g := NewWithT(t)
			dir, published := publishWithKey(t, secret)
			expectNoLeak(g, dir, published)
			g.Expect(published.Causes).To(HaveExactElements(HaveField("Fields", ConsistOf("/metadata/annotations/"+field))), secret)

			text, err := os.ReadFile(filepath.Join(dir, ledger.FileName))
			g.Expect(err).To(Succeed())
			saved, err := history.Load(ledgertest.Reader(string(text)))
			g.Expect(err).To(Succeed())
			g.Expect(New(saved).Causes[0].ID).To(Equal(published.Causes[0].ID), secret)
		}
	}
}
