package test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

// savedService has an address and a port that no second Service can have.
const savedService = `apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: shop
    uid: 0b6f3c52-7f0e-4d0a-9a53-2f1c8e5d7a10
    resourceVersion: "812"
    creationTimestamp: 2024-05-01T10:00:00Z
    labels: {demo/managed: true, release: 1.10}
  spec:
    type: NodePort
    clusterIP: 172.31.7.7
    clusterIPs: [172.31.7.7]
    selector: {release: 1.10}
    ports: [{port: 80, nodePort: 30080}]
  status: {loadBalancer: {}}
`

func TestFilesSavedFromAClusterOnWindowsPass(t *testing.T) {
	t.Parallel()
	fromPowerShell := func(text string) string {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return saved
	}
	r := prepare(t, fromPowerShell(scenario{
		flags: "--labels=demo/managed=true,release=1.10 --resource=services.v1.", more: "bystanders: services.json",
		watches: "{sample: service.yaml, filter: {labels: {demo/managed: true, release: 1.10}}}",
	}.profile()), "--only", "scope/created,scope/bystanders")
	r.write("service.yaml", fromPowerShell(savedService))
	r.write("services.json", fromPowerShell(`{"apiVersion": "v1", "kind": "ServiceList", "items": [
		{"metadata": {"name": "from-a-typed-list", "namespace": "shop"}, "spec": {"clusterIP": "172.31.7.8", "ports": [{"port": 80}]}}]}`))

	r.finish(0)
	r.Expect(r.report.with("pass")).To(ContainElements("scope/created", "scope/bystanders"))
	r.Expect(r.verbose(0)).To(ContainSubstring("22 decoys delivered"))
	r.Expect(r.artifact("ledger.jsonl")).To(ContainSubstring("from-a-typed-list"))
}
