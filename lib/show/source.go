package show

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Source quotes all functions of some names with their comments, from the files that a package embeds, such as transformer.Source.
func Source(files fs.FS, functions ...string) experiment.View {
	return view{nothing, func(*experiment.Lab) (report.Item, error) {
		found, err := functionsIn(files)
		if err != nil {
			return nil, err
		}
		var parts []string
		for _, name := range functions {
			if found[name] == "" {
				return nil, fmt.Errorf("the embedded source has no function called %q; it has %s", name, strings.Join(slices.Sorted(maps.Keys(found)), ", "))
			}
			parts = append(parts, found[name])
		}
		return report.Code(strings.Join(parts, "\n\n")), nil
	}}.atLeastOne(len(functions), "function")
}

func functionsIn(files fs.FS) (map[string]string, error) {
	names, err := fs.Glob(files, "*.go")
	found := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				start := f.Pos()
				if f.Doc != nil {
					start = f.Doc.Pos()
				}
				found[f.Name.Name] = strings.TrimSpace(found[f.Name.Name] + "\n\n" + string(text[start-file.FileStart:f.End()-file.FileStart]))
			}
		}
	}
	return found, err
}
