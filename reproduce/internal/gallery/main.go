// Gallery writes figures/README.md, which shows every table and plot, and the README's summary of the papers' tables.
// Run it from the top of the checkout.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/reproduce/internal/origin"
)

func main() {
	pages, err := render(os.DirFS("."))
	for name, text := range pages {
		if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

const preface = `# Tables and figures

` + "`make reproduce`" + ` writes a folder for each notebook, and this page. Each table is also there as LaTeX and CSV, and each figure as SVG.
The models are tiny and the text is other than the papers', so only the direction of an effect compares with theirs.
`

var summaryPlace = regexp.MustCompile(`(?s)<!-- tables -->\n.*<!-- end of tables -->`)

// render returns both pages by their paths.
func render(checkout fs.FS) (map[string]string, error) {
	readme, readErr := fs.ReadFile(checkout, "README.md")
	tables, tablesErr := summary(checkout)
	folders, err := fs.ReadDir(checkout, "figures")
	contents, sections := "\n| folder | its claims |\n|---|---|\n", ""
	for _, folder := range folders {
		if folder.IsDir() {
			text, verdicts, sectionErr := section(checkout, folder.Name())
			contents += fmt.Sprintf("| [%s](#%[1]s) | %s |\n", folder.Name(), verdicts)
			sections, err = sections+text, errors.Join(err, sectionErr)
		}
	}
	return map[string]string{
		"figures/README.md": preface + contents + sections,
		"README.md":         summaryPlace.ReplaceAllLiteralString(string(readme), "<!-- tables -->\n"+tables+"<!-- end of tables -->"),
	}, errors.Join(readErr, tablesErr, err)
}

// section shows a folder's results in the order in which its notebook names them, and counts its verdicts.
func section(checkout fs.FS, name string) (text, verdicts string, _ error) {
	folder := "figures/" + name
	text = "\n## " + name + "\n\n"
	notebook, err := fs.ReadFile(checkout, "notebooks/"+name+".ipynb")
	if err == nil {
		text += fmt.Sprintf("From [the notebook](../notebooks/%s.ipynb). ", name)
	}
	record, err := origin.Read(checkout, folder)
	switch {
	case err != nil:
		text += "No record says which code made these.\n"
	case record.Scale == "smoke":
		return text + "It has been run only at smoke scale, on toy languages, so it has no result to show.\n", "not tested", nil
	default:
		text += fmt.Sprintf("Scale %s; backend: %s. [Its stages' keys](%s/keys.json).\n", record.Scale, cmp.Or(strings.Join(record.Backends, "; "), "none"), name)
	}

	tables, _ := fs.Glob(checkout, folder+"/*.md") // the patterns are well formed
	plots, _ := fs.Glob(checkout, folder+"/*.png")
	files := slices.Concat(tables, plots)
	place := func(file string) uint { return uint(strings.Index(string(notebook), `\"`+stem(file)+`\"`)) } // absent is last
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	for _, file := range files {
		link := name + "/" + stem(file)
		if path.Ext(file) == ".png" {
			text += fmt.Sprintf("\n![%s](%s.png)\n", stem(file), link)
			continue
		}
		table, err := fs.ReadFile(checkout, file)
		if err != nil {
			return "", "", err
		}
		text += fmt.Sprintf("\n%s\n([CSV](%s.csv), [LaTeX](%[2]s.tex))\n", table, link)
	}
	verdicts, err = tally(checkout, folder)
	return text, verdicts, err
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
