package code

import (
	"cmp"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// words returns d's tokens, without comments and layout. In the library the wording of messages is left out too.
func (d *decl) words() (words []string) {
	if d.ident != nil {
		words = []string{d.kind.String(), d.ident.Name, d.detail}
	}
	for _, node := range d.nodes {
		text := d.text[node.Pos()-d.FileStart : node.End()-d.FileStart]
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
		inMessage := false
		for _, t, literal := s.Scan(); t != token.EOF; _, t, literal = s.Scan() {
			n := len(words)
			if inMessage = inMessage && (t == token.STRING || t == token.ADD) || d.pkg.library && startsMessage(words, t); inMessage {
				if strings.Contains(literal, "%w") { // which decides what errors.Is finds
					words = append(words, "%w")
				}
				continue
			}
			switch {
			case t == token.SEMICOLON:
				literal = ""
			case (t == token.RPAREN || t == token.RBRACE || t == token.RBRACK) && (words[n-1] == "," || words[n-1] == ";"):
				words = words[:n-1]
			}
			words = append(words, cmp.Or(literal, t.String()))
		}
	}
	return words
}

func startsMessage(before []string, next token.Token) bool {
	return next == token.STRING && len(before) > 4 && before[len(before)-1] == "(" &&
		(slices.Contains([]string{"Errorf", "Logf", "logf"}, before[len(before)-2]) || before[len(before)-4] == "errors")
}

// mentions reports whether d, or a function of its package that it may call, has a name among its tokens.
func (d *decl) mentions(name string, seen map[*decl]bool) bool {
	if seen[d] || d.kind == token.TYPE {
		return false
	}
	seen[d] = true
	words := d.words()
	if slices.Contains(words, name) {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(slices.Concat(d.pkg.names[word], d.pkg.methodsNamed(word)), func(called *decl) bool { return called.mentions(name, seen) })
	})
}

func (p *pkg) methodsNamed(name string) (found []*decl) {
	for _, methods := range p.methods {
		for _, method := range methods {
			if method.ident.Name == name {
				found = append(found, method)
			}
		}
	}
	return found
}
