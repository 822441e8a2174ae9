// Package ownsuite stands for an operator's repository, which has a Ginkgo suite already.
package ownsuite

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOperator(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "stamper")
}

var sample []byte

var _ = BeforeSuite(func() {
	var err error
	sample, err = os.ReadFile("configmap.yaml")
	Expect(err).To(Succeed())
})

var _ = It("ships a sample that opts in", func() {
	Expect(string(sample)).To(ContainSubstring("demo/managed"))
})
