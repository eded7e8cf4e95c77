package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// The extensions' versions are pinned, so that a newer library cannot change a stored verdict.
var formulaEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	env, err := cel.NewEnv(append(commonOptions(),
		cel.OptionalTypes(cel.OptionalTypesVersion(2)), ext.Strings(ext.StringsVersion(5)), ext.Regex(),
	)...)
	if err != nil {
		return nil, err
	}
	return withBounded(env)
})

// A Type is what a name stands for.
type Type = *cel.Type

// The types that a name can have.
var (
	Any  Type = cel.DynType
	Text Type = cel.StringType
	Bool Type = cel.BoolType
)

// Names are the variables that a formula may use.
type Names map[string]Type

// IsFreeName reports whether a name can be a variable: it is an identifier that means nothing in CEL.
func IsFreeName(name string) bool {
	env, err := formulaEnvironment()
	if err != nil || strings.ContainsAny(name, "()[]{}.,:?!-+*/%<>=&|") ||
		slices.Contains([]string{"regex", "strings", "optional"}, name) {
		return false
	}
	parsed, issues := env.Parse(name)
	if issues.Err() != nil || parsed.NativeRep().Expr().AsIdent() != name {
		return false
	}
	_, issues = env.Check(parsed)
	return issues.Err() != nil
}

// A Formula is an expression over named JSON values, with CEL's string and regex extensions. It is safe for
// concurrent use.
type Formula struct {
	Source string
	*program
	output Type
	reads  []path
	names  Names
}

// A path is a variable and the members or positions that a formula selects from it, as far as they are constant.
type path struct {
	name string
	keys []key
}

// A key is a member's name, or else a position in a list.
type key struct {
	member   string
	position int
	isMember bool
}

// CompileFormula checks a formula's syntax, names and types.
func CompileFormula(source string, names Names) (*Formula, error) {
	if len(source) > limits.ExpressionBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", limits.ExpressionBytes)
	}
	declared := names.declarations()
	return formulas.Get(formulaKey{declared, source}, func() (*Formula, error) {
		env, err := environments.Get(declared, names.environment)
		if err != nil {
			return nil, err
		}
		return compileFormula(env, source, names)
	})
}

// Scenarios repeat their checks, and more often their names.
var (
	formulas     lazy.Cache[formulaKey, *Formula]
	environments lazy.Cache[declarations, *cel.Env]
)

type formulaKey struct {
	names  declarations
	source string
}

// declarations are names and their types, as one text.
type declarations string

func (names Names) declarations() declarations {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		text.WriteString(name + " " + names[name].String() + ";")
	}
	return declarations(text.String())
}

func (names Names) environment() (*cel.Env, error) {
	env, err := formulaEnvironment()
	if err != nil {
		return nil, err
	}
	var variables []cel.EnvOption
	for name, t := range names {
		variables = append(variables, cel.Variable(name, t))
	}
	return env.Extend(variables...)
}

func compileFormula(env *cel.Env, source string, names Names) (*Formula, error) {
	parsed, err := parse(env, source)
	if err != nil {
		return nil, err
	}
	plain, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	f := &Formula{Source: source, output: plain.OutputType(), names: maps.Clone(names)}
	f.findReads(ast.NavigateAST(plain.NativeRep()), names)

	guarded, _ := env.Parse(source) // it has just compiled
	anyMember := func(string) bool { return true }
	if err := errors.Join(guard(guarded.NativeRep(), anyMember), bound(guarded.NativeRep(), true)); err != nil {
		return nil, err
	}
	if f.program, err = check(env, guarded); err != nil {
		return nil, err
	}
	return f, nil
}

// CompileCondition is [CompileFormula] for a formula that must give true or false.
func CompileCondition(source string, names Names) (*Formula, error) {
	f, err := CompileFormula(source, names)
	if err == nil && f.output != Bool && f.output != Any {
		return nil, fmt.Errorf("it gives a %s, and must give true or false", f.output)
	}
	return f, err
}

// Reads reports whether the formula uses a variable.
func (f *Formula) Reads(name string) bool {
	return slices.ContainsFunc(f.reads, func(p path) bool { return p.name == name })
}

func (f *Formula) findReads(root ast.NavigableExpr, names Names) {
	for _, e := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		read := path{name: e.AsIdent()}
		if names[read.name] == nil {
			continue
		}
		for parent, nested := e.Parent(); nested; parent, nested = parent.Parent() {
			selected, isConstant := keyOf(parent)
			if !isConstant {
				break
			}
			read.keys = append(read.keys, selected)
		}
		f.reads = append(f.reads, read)
	}
}

// keyOf returns what an expression selects, if it has the form x.member, x["member"] or x[0].
func keyOf(e ast.Expr) (selected key, isConstant bool) {
	if e.Kind() == ast.SelectKind {
		return key{member: e.AsSelect().FieldName(), isMember: true}, true
	}
	if call := e.AsCall(); call.FunctionName() == operators.Index {
		switch literal := call.Args()[1].AsLiteral().(type) {
		case types.String:
			return key{member: string(literal), isMember: true}, true
		case types.Int:
			return key{position: int(literal)}, true
		}
	}
	return key{}, false
}
