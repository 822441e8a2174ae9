package filter

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
)

// expressionClause is a CEL expression over `object`. Nothing can be derived from it.
type expressionClause struct {
	text    string
	program cel.Program
}

// expressionCost ends a runaway expression. The API server allows a CRD's rule as much.
const expressionCost = 1_000_000

func compileExpression(text string) (expressionClause, error) {
	env, err := cel.NewEnv(cel.Variable("object", cel.DynType), cel.OptionalTypes(), ext.Strings())
	if err != nil {
		return expressionClause{}, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return expressionClause{}, fmt.Errorf("column %d: %s", first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return expressionClause{}, fmt.Errorf("it gives a value of type %s, not true or false", result)
	}
	program, err := env.Program(ast, cel.CostLimit(expressionCost))
	return expressionClause{text: strings.Join(strings.Fields(text), " "), program: program}, err
}

func (c expressionClause) String() string { return "expression " + c.text }

func (c expressionClause) violation(s Subject) string {
	result, _, err := c.program.Eval(map[string]any{"object": s.Object.Object})
	switch {
	// An error may quote a value.
	case err != nil && !redact.IsSecret(s.Object):
		return fmt.Sprintf("%s does not hold (%v)", c, err)
	case err != nil || result.Value() != true:
		return fmt.Sprintf("%s does not hold", c)
	}
	return ""
}

func (expressionClause) fixes(Subject) []Subject      { return nil }
func (expressionClause) nearMisses(Subject) []Subject { return nil }
