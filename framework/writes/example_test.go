package writes_test

import (
	"fmt"

	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/writes"
)

// artifacts is the folder of a saved run.
const artifacts = "../testdata/format1"

func Example() {
	g := gomega.NewGomega(func(failure string, _ ...int) { fmt.Println(failure) })

	// These hold.
	g.Expect(writes.Read(artifacts)).To(writes.Include(writes.Verb("create"), writes.Named("*-summary")))
	g.Expect(writes.Read(artifacts)).NotTo(writes.Include(writes.LargerThan(1024)))
	// This does not.
	g.Expect(writes.Read(artifacts)).NotTo(writes.Include(writes.To("namespaces"), writes.Changing("/metadata/labels")))
	// Output:
	// expected no write to namespaces, changing /metadata/labels, and found 4 writes
	//   4.056s  PATCH namespaces handsoff-qr0kdbb  46 B -> 200  adds label demo/in-use  (ledger.jsonl:69)
	//   4.502s  PATCH namespaces handsoff-qr0k2bb  46 B -> 200  adds label demo/in-use  (ledger.jsonl:178)
	//   4.543s  PATCH namespaces handsoff-qr0kgcb  46 B -> 200  adds label demo/in-use  (ledger.jsonl:195)
	//   4.685s  PATCH namespaces handsoff-qr0klcb  46 B -> 200  adds label demo/in-use  (ledger.jsonl:238)
}

func ExampleList_Where() {
	all, err := writes.Read(artifacts)
	if err != nil {
		panic(err)
	}
	forGrowth := writes.That("for size/growth", func(w writes.Write) bool { return w.Check == "size/growth" })
	first := all.Where(forGrowth, writes.Verb("update"))[0]
	fmt.Println(first.Name, first.Bytes, first.Changed)
	// Output:
	// sample-qr0kfcb-summary 780 [/data/hash]
}

func ExampleAll() {
	all, err := writes.Read(artifacts)
	if err != nil {
		panic(err)
	}
	patches := all.Where(writes.Verb("patch"), writes.To("configmaps"))
	fmt.Println(writes.All(writes.ChangingOnly("/metadata/annotations")).Match(patches))
	fmt.Println(writes.All(writes.ChangingOnly("/data")).Match(patches))
	// Output:
	// true <nil>
	// false <nil>
}
