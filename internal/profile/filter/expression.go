package filter

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// Expression is a CEL expression over `object`. As a clause, it yields no decoy.
type Expression struct {
	text    string
	program cel.Program
}

// expressionCost ends a runaway expression. The API server allows a CRD's rule as much.
const expressionCost = 1_000_000

// CompileExpression refuses one that cannot give true or false.
func CompileExpression(text string) (Expression, error) {
	env, err := cel.NewEnv(cel.Variable("object", cel.DynType), cel.OptionalTypes(), ext.Strings())
	if err != nil {
		return Expression{}, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return Expression{}, fmt.Errorf("column %d: %s", first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return Expression{}, fmt.Errorf("it gives a value of type %s, not true or false", result)
	}
	program, err := env.Program(ast, cel.CostLimit(expressionCost))
	return Expression{text: strings.Join(strings.Fields(text), " "), program: program}, err
}

func (c Expression) String() string { return "expression " + c.text }

func (c Expression) violation(s Subject) string { return c.Violation(s.Object) }

// Violation says that the expression does not hold for an object, or returns "".
func (c Expression) Violation(object *unstructured.Unstructured) string {
	result, _, err := c.program.Eval(map[string]any{"object": object.Object})
	switch {
	// An error may quote a value.
	case err != nil && !redact.IsSecret(object):
		return fmt.Sprintf("%s does not hold (%v)", c, err)
	case err != nil || result.Value() != true:
		return fmt.Sprintf("%s does not hold", c)
	}
	return ""
}

func (Expression) fixes(Subject) []Subject      { return nil }
func (Expression) nearMisses(Subject) []Subject { return nil }
