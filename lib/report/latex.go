package report

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// latexWidth is about how many characters fit across a page of the article class.
const latexWidth = 72

// latex returns the table as a float that pdflatex compiles with no package loaded.
func (t Table) latex() string {
	var b strings.Builder
	b.WriteString("\\begin{table}\n\\centering\n\\small\n\\setlength{\\tabcolsep}{4pt}\n")
	fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\hline\n", t.latexColumns())
	rows := t.escaped(latex)
	b.WriteString(strings.Join(rows.Header, " & ") + " \\\\\n\\hline\n")
	for _, row := range rows.Rows {
		b.WriteString(strings.Join(row, " & ") + " \\\\\n")
	}
	b.WriteString("\\hline\n\\end{tabular}\n")
	caption := latex(printable(t.Caption))
	if t.Title != "" {
		caption = strings.TrimSpace(`\textbf{` + latex(printable(t.Title)) + `}\quad ` + caption)
	}
	if caption != "" {
		fmt.Fprintf(&b, "\\caption{%s}\n", caption)
	}
	b.WriteString("\\end{table}\n")
	return b.String()
}

// latexColumns gives the columns that must wrap a share of the line.
func (t Table) latexColumns() string {
	natural, fitted := t.widths(), t.fit(latexWidth)
	var b strings.Builder
	for i := range t.Header {
		switch {
		case t.numeric(i):
			b.WriteString("r")
		case fitted[i] < natural[i]:
			fmt.Fprintf(&b, `p{%.2f\linewidth}`, float64(fitted[i])/latexWidth)
		default:
			b.WriteString("l")
		}
	}
	return b.String()
}

// Brackets and the star are braced because \\ would take them as its argument.
var latexSymbols = map[rune]string{
	'#': `\#`, '$': `\$`, '%': `\%`, '&': `\&`, '_': `\_`, '{': `\{`, '}': `\}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '"': `\texttt{"}`, '`': `\textasciigrave{}`,
	'\\': `\textbackslash{}`, '^': `\textasciicircum{}`, '~': `\textasciitilde{}`,
	'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'‡': `\ddag{}`, '†': `\dag{}`, '§': `\S{}`, '…': `\dots{}`, '–': `--{}`, '—': `---{}`, '\u00a0': `~`,
	'‘': "{`}", '’': `{'}`, '“': "{``}", '”': `{''}`, '„': `{,,}`, '«': `$\ll$`, '»': `$\gg$`,
	'→': `$\rightarrow$`, '←': `$\leftarrow$`, '↔': `$\leftrightarrow$`, '−': `$-$`, '±': `$\pm$`,
	'×': `$\times$`, '·': `$\cdot$`, '≤': `$\leq$`, '≥': `$\geq$`, '≈': `$\approx$`, '°': `$^\circ$`,
	'α': `$\alpha$`, 'β': `$\beta$`, 'Δ': `$\Delta$`, '€': `\texteuro{}`, '£': `\pounds{}`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`,
	'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
}

var latexAccents = map[rune]string{
	'\u0300': "\\`", '\u0301': `\'`, '\u0302': `\^`, '\u0303': `\~`, '\u0304': `\=`, '\u0306': `\u`, '\u0307': `\.`,
	'\u0308': `\"`, '\u030a': `\r`, '\u030b': `\H`, '\u030c': `\v`, '\u0323': `\d`, '\u0327': `\c`,
}

// latex escapes a printable line into ASCII. A character that pdflatex has no glyph for, as in
// syllabics, would stop it, and is written as its code point.
func latex(s string) string {
	var b strings.Builder
	var previous rune
	for _, r := range norm.NFC.String(s) {
		parts := []rune(norm.NFD.String(string(r)))
		switch {
		case latexSymbols[r] != "":
			b.WriteString(latexSymbols[r])
		case r == '-' && previous == '-':
			b.WriteString("{}-") // two hyphens would join into a dash
		case r <= unicode.MaxASCII:
			b.WriteRune(r)
		case len(parts) == 2 && parts[0] <= unicode.MaxASCII && latexAccents[parts[1]] != "":
			fmt.Fprintf(&b, "%s{%c}", latexAccents[parts[1]], parts[0])
		default:
			fmt.Fprintf(&b, `{[%U]}\allowbreak{}`, r)
		}
		previous = r
	}
	return b.String()
}
