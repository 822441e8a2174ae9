package observer

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDiff(t *testing.T) {
	for _, c := range [][3]string{
		{`{"metadata": {"resourceVersion": "1"}}`, `{"metadata": {"resourceVersion": "2", "generation": 2}}`, "[]"},
		{`{"metadata": {}}`, `{"metadata": {"annotations": {"a/b": "1"}}}`, "[{add /metadata/annotations/a~1b}]"},
		{`{"status": {"a": 1, "b": {"c": 2}}}`, `{}`, "[{remove /status/a} {remove /status/b/c}]"},
		{`{"metadata": {"finalizers": ["a", "b"]}}`, `{"metadata": {"finalizers": ["b", "c"]}}`, "[{remove /metadata/finalizers/a} {add /metadata/finalizers/c}]"},
		{`{"metadata": {"finalizers": ["a"]}}`, `{"metadata": {}}`, "[{remove /metadata/finalizers/a}]"},
		{`{"list": [{"n": 1}, {"n": 2}]}`, `{"list": [{"n": 1}, {"n": 3}]}`, "[{replace /list/1/n}]"},
		{`{"list": [1, 2, 3]}`, `{"list": [1, 3]}`, "[{remove /list/-}]"},
		{`{"list": [1]}`, `{"list": [0, 1]}`, "[{add /list/-}]"},
		{`{"list": [1, 2]}`, `{"list": [3]}`, "[{replace /list}]"},
		{`{"a": "text"}`, `{"a": {"b": 1}, "c": {}}`, "[{replace /a} {add /c}]"},
	} {
		var before, after map[string]any
		g := NewWithT(t)
		g.Expect([]error{json.Unmarshal([]byte(c[0]), &before), json.Unmarshal([]byte(c[1]), &after)}).To(HaveEach(Succeed()))
		g.Expect(fmt.Sprint(diff(before, after))).To(Equal(c[2]))
	}
}
