package project

import (
	"debug/buildinfo"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Program is the operator's Go source, of which only the syntax is read.
type Program struct {
	// Package is the folder of its main package, and Module that of the go.mod above it.
	Package, Module string

	modulePath string
	main       []*ast.File
}

// findProgram prefers the package that the binary was built from, and then the usual names.
func findProgram(root, name, binary string) *Program {
	if program := readProgram(root, filepath.Join(root, packageOf(binary))); program != nil && program.Built(binary) {
		return program
	}
	var dirs []string
	for _, dir := range []string{"cmd/manager", "cmd/controller", "cmd/operator", "cmd/" + name, "cmd", "."} {
		dirs = append(dirs, filepath.Join(root, dir))
	}
	others, _ := filepath.Glob(filepath.Join(root, "cmd", "*")) // Only a folder's odd name can spoil the pattern.
	var first *Program
	for i, dir := range slices.Concat(dirs, others) {
		program := readProgram(root, dir)
		switch {
		case program == nil:
		case program.Built(binary):
			return program
		case first == nil && (i < len(dirs) || len(others) == 1 || controllerName.MatchString(dir)):
			first = program
		}
	}
	return first
}

// packageOf returns the folder of a Go binary's main package within its module, or "".
func packageOf(binary string) string {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(info.Path, info.Main.Path)
}

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

func readProgram(root, dir string) *Program {
	p := &Program{Package: dir, Module: root}
	p.main = slices.DeleteFunc(parse(dir), func(file *ast.File) bool { return file.Name.Name != "main" })
	if len(p.main) == 0 {
		return nil
	}
	for above := dir; ; above = filepath.Dir(above) {
		text, _ := os.ReadFile(filepath.Join(above, "go.mod")) // Most folders have none.
		if match := moduleLine.FindSubmatch(text); match != nil {
			p.Module, p.modulePath = above, string(match[1])
			return p
		}
		if above == "." {
			return p
		}
	}
}

// parse passes over tests, and files with mistakes, which the build will name.
func parse(dir string) (files []*ast.File) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.Type().IsRegular() || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// Built reports whether the binary says that it was built from this package.
func (p *Program) Built(binary string) bool {
	info, err := buildinfo.ReadFile(binary)
	within, _ := filepath.Rel(p.Module, p.Package) // The module is above the package.
	return err == nil && info.Path == path.Join(p.modulePath, filepath.ToSlash(within))
}

// sources lists the files of the main package, and of the module's packages that it imports.
func (p *Program) sources() []*ast.File {
	files, seen := slices.Clone(p.main), map[string]bool{}
	for i := 0; i < len(files); i++ {
		for _, imported := range files[i].Imports {
			within, isOwn := strings.CutPrefix(textOf(imported.Path), p.modulePath+"/")
			if isOwn && !seen[within] {
				seen[within] = true
				files = append(files, parse(filepath.Join(p.Module, within))...)
			}
		}
	}
	return files
}

// Mentions reports whether the main package has this string.
func (p *Program) Mentions(text string) (found bool) {
	for _, file := range p.main {
		for node := range ast.Preorder(file) {
			found = found || textOf(node) == text
		}
	}
	return found
}

// Flag is one that the program defines.
type Flag struct {
	Name string
	// Default is nil unless it is written out as a string.
	Default *string
}

var flagDefinition = regexp.MustCompile(`^(String|Bool|U?[iI]nt(16|32|64)?)(Var)?(P)?$`)

// Flags finds definitions in the manner of the flag and pflag packages.
func (p *Program) Flags() (flags []Flag) {
	for _, file := range p.sources() {
		for node := range ast.Preorder(file) {
			if call, isCall := node.(*ast.CallExpr); isCall {
				flags = append(flags, flagsOf(call)...)
			}
		}
	}
	return flags
}

func flagsOf(call *ast.CallExpr) []Flag {
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod {
		return nil
	}
	match := flagDefinition.FindStringSubmatch(method.Sel.Name)
	if match == nil {
		return nil
	}
	// The arguments are an optional variable, the name, an optional shorthand, the default and the usage.
	name := min(1, len(match[3]))
	value := name + 1 + len(match[4])
	if len(call.Args) != value+2 || textOf(call.Args[name]) == "" {
		return nil
	}
	flag := Flag{Name: textOf(call.Args[name])}
	if literal, isLiteral := call.Args[value].(*ast.BasicLit); isLiteral && literal.Kind == token.STRING {
		flag.Default = new(textOf(literal))
	}
	return []Flag{flag}
}

// textOf is empty for all but a string literal.
func textOf(node ast.Node) string {
	literal, isLiteral := node.(*ast.BasicLit)
	if !isLiteral {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value) // A number has no text.
	return text
}
