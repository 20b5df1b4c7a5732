// Gallery writes figures/README.md, which shows every table and plot, and copies the verdicts into the README.
// Run it from the top of the checkout.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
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

var (
	// A view's first argument names its files.
	viewName = regexp.MustCompile(`show\.\w+\(\\"([\w-]+)\\"`)
	verdicts = regexp.MustCompile(`(?s)(<!-- verdicts -->\n).*(<!-- end of verdicts -->)`)
)

// render returns both pages by their paths. Results come in the order in which the notebooks show them.
func render(checkout fs.FS) (map[string]string, error) {
	var failure error
	read := func(name string) string {
		text, err := fs.ReadFile(checkout, name)
		if err != nil {
			failure = err
		}
		return string(text)
	}
	left, _ := fs.Glob(checkout, "figures/*") // the patterns are well formed
	notebooks, _ := fs.Glob(checkout, "notebooks/*.ipynb")
	left = slices.DeleteFunc(left, func(file string) bool {
		return file == "figures/README.md" || path.Ext(file) != ".md" && path.Ext(file) != ".png"
	})

	gallery := "# Tables and figures\n\n`make reproduce` writes these, and this page. Each table is also here as `.tex` and `.csv`, and each figure as `.svg`.\n"
	claims := "| Notebook | Claim | Effect | Verdict |\n|---|---|---:|---|\n"
	add := func(file string) {
		if name := path.Base(file); path.Ext(file) == ".png" {
			gallery += fmt.Sprintf("\n![%s](%s)\n", stem(file), name)
		} else {
			gallery += fmt.Sprintf("\n%s\n([CSV](%s.csv), [LaTeX](%[2]s.tex))\n", read(file), stem(file))
		}
	}
	for _, notebook := range notebooks {
		gallery += fmt.Sprintf("\n## [%s](../%s)\n", stem(notebook), notebook)
		link := fmt.Sprintf("[%s](%s)", stem(notebook), notebook)
		for _, match := range viewName.FindAllStringSubmatch(read(notebook), -1) {
			at := slices.IndexFunc(left, func(file string) bool { return stem(file) == match[1] })
			if at < 0 {
				continue
			}
			if add(left[at]); strings.HasSuffix(match[1], "-verdicts") && aboutThePapers(notebook) {
				claims += claimRows(link, read(left[at]))
			}
			left = slices.Delete(left, at, at+1)
		}
	}
	gallery += "\n## Other runs\n"
	for _, file := range left {
		add(file)
	}
	readme := verdicts.ReplaceAllString(read("README.md"), "${1}"+strings.ReplaceAll(claims, "$", "$$")+"${2}")
	return map[string]string{"figures/README.md": gallery, "README.md": readme}, failure
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// aboutThePapers picks the notebooks that reproduce a table of scores.
func aboutThePapers(notebook string) bool { return stem(notebook) >= "03" && stem(notebook) < "08" }

// claimRows shortens a Markdown table of verdicts, and puts link in its first row.
func claimRows(link, table string) (rows string) {
	for line := range strings.Lines(table) {
		cells := strings.Split(line, "|")
		if len(cells) >= 6 && strings.ContainsAny(cells[2], "0123456789") {
			rows += fmt.Sprintf("| %s | %s | %s | %s |\n", link, strings.TrimSpace(cells[1]), strings.TrimSpace(cells[2]), strings.TrimSpace(cells[4]))
			link = ""
		}
	}
	return rows
}
