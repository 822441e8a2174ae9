package observer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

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
		{`{"list": [1, 2, 3]}`, `{"list": [3, 1, 2]}`, "[{replace /list order}]"},
		{`{"a": "x=1,y=2"}`, `{"a": "y=2,x=1"}`, "[{replace /a order}]"},
		{`{"a": "12"}`, `{"a": "21"}`, "[{replace /a}]"},
		{`{"a": "at 2026-01-02T03:04:05Z"}`, `{"a": "at 2026-01-02T03:04:06.5+01:00"}`, "[{replace /a time}]"},
		{fmt.Sprintf(`{"b": %d}`, time.Now().Unix()), fmt.Sprintf(`{"b": %d}`, time.Now().Unix()+1), "[{replace /b time}]"},
		{`{"hash": "1567323045"}`, `{"hash": "2867323046"}`, "[{replace /hash}]"},
		{`{"a": "up at 10:00:01"}`, `{"a": "down at 10:00:02"}`, "[{replace /a}]"},
		{`{"c": [{"t": "2026-01-02T03:04:05Z"}]}`, `{"c": [{"t": "2026-01-02T03:04:06Z"}]}`, "[{replace /c/0/t time}]"},
		{`{"paused": false, "size": 3}`, `{}`, "[{remove /paused empty} {remove /size}]"},
	} {
		var before, after map[string]any
		g := NewWithT(t)
		g.Expect([]error{json.Unmarshal([]byte(c[0]), &before), json.Unmarshal([]byte(c[1]), &after)}).To(HaveEach(Succeed()))
		var changes []string
		for _, change := range diff(before, after) {
			changes = append(changes, "{"+strings.TrimSpace(fmt.Sprint(change.Op, " ", change.Path, " ", change.Nature))+"}")
		}
		g.Expect(fmt.Sprint(changes)).To(Equal(c[2]))
	}
}
