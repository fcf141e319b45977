// Typecheck reads `go list -deps -json` and checks the types in this module's
// packages. It compiles no C, so it can check another system's cgo files, all
// but their use of names from "C".
package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A listed package comes after all those that it imports.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	ImportMap         map[string]string
	Module            struct{ Main bool }
}

var (
	positions = token.NewFileSet()
	checked   = map[string]*types.Package{"unsafe": types.Unsafe}
)

func main() {
	log.SetFlags(0)
	var problems []string
	for input := jsontext.NewDecoder(os.Stdin); input.PeekKind() == '{'; {
		var p listed
		if err := json.UnmarshalDecode(input, &p); err != nil {
			log.Fatal(err)
		}
		if checked[p.ImportPath] == nil && !strings.HasSuffix(p.ImportPath, ".test") {
			problems = append(problems, p.check()...)
		}
	}
	if problems != nil {
		slices.Sort(problems) // a package with tests is listed twice
		log.Fatal(strings.Join(slices.Compact(problems), "\n"))
	}
}

// check takes only the declarations from a dependency, and trusts them.
func (p listed) check() (problems []string) {
	var files []*ast.File
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: p, FakeImportC: true, IgnoreFuncBodies: !p.Module.Main, Error: func(err error) {
		if p.Module.Main {
			problems = append(problems, err.Error())
		}
	}}
	checked[p.ImportPath], _ = config.Check(p.ImportPath, positions, files, nil) // Error was given each one
	return problems
}

// Import implements types.Importer.
func (p listed) Import(path string) (*types.Package, error) {
	if mapped, ok := p.ImportMap[path]; ok {
		path = mapped
	}
	if checked[path] == nil {
		return nil, fmt.Errorf("%s was not listed", path)
	}
	return checked[path], nil
}
