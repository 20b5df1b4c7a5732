package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func eachPair(c corpus.Corpus, format string) (text string) {
	for i, p := range c {
		text += fmt.Sprintf(format+"\n", i+1, p.Source, p.Target)
	}
	return text
}

func compressed(text string, writer func(io.Writer) io.WriteCloser) string {
	var packed bytes.Buffer
	w := writer(&packed)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return packed.String()
}

func zipOf(members map[string]string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range members {
		must(io.WriteString(must(w.Create(name)), text))
	}
	must(0, w.Close())
	return archive.String()
}

func TestEachFormatGivesTheSameResults(t *testing.T) {
	c := toy(t, "et").Train[:120]
	args, out := quickTransfer(t, c)
	succeed(t, "", args...)
	want, stages := contents(out), len(stored())

	et, en := lines(c.Sources()), lines(c.Targets())
	tmx := `<tmx><header srclang="et"/><body>` +
		eachPair(c, `<tu tuid="%d"><tuv xml:lang="en"><seg>%[3]s</seg></tuv><tuv xml:lang="et"><seg>%[2]s</seg></tuv></tu>`) + "</body></tmx>"
	huggingFace := file(t, eachPair(c, `{"id": %d, "translation": {"en": %[3]q, "et": %[2]q}}`))
	opus := file(t, zipOf(map[string]string{"README": "About", "Books.en-et.en": en, "Books.en-et.et": et, "Books.en-et.xml": "<x/>"}))
	for format, spec := range map[string]string{
		"TSV":            file(t, tsv(c)),
		"a third column": file(t, eachPair(c, "%d\t%s\t%s")),
		"chosen columns": file(t, eachPair(c, "%[3]s\tCC-BY 2.0 (France) #%[1]d\t%[2]s")) + ":3,1",
		"CSV":            named(t, "sheet.csv", "My corpus\n\nid;English;Estonian\n"+eachPair(c, `%d;"%[3]s";"%[2]s"`)) + ":et,en",
		"TMX":            file(t, tmx),
		"JSON Lines":     file(t, eachPair(c, `{"id": %d, "tgt": %[3]q, "src": %[2]q}`)),
		"Hugging Face":   huggingFace + ":et,en",
		"SGML":           file(t, sgml(c.Sources())) + "," + file(t, sgml(c.Targets())),
		"OPUS":           opus + ":et,en",
		"tgz":            file(t, string(gz(tarOf(map[string]string{"a.et": et, "a.en": en})))) + ":et,en",
		"gzip":           file(t, string(gz([]byte(et)))) + "," + file(t, en),
		"xz":             file(t, compressed(tsv(c), func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) })),
		"zstd":           file(t, compressed(tmx, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) })),
		"standard input": "-:2,1",
	} {
		out := t.TempDir()
		if succeed(t, tsv(c.Reverse()), with(args, "--child", spec, "--out", out)...); !maps.Equal(contents(out), want) || len(stored()) != stages {
			t.Errorf("%s: the results differ, or were computed again", format)
		}
	}
	for _, path := range []string{huggingFace, opus} {
		refused(t, with(args, "--child", path), "does not say which language is the source", path+":et,en", path+":en,et")
	}
}

func TestSeveralFilesOfEachKind(t *testing.T) {
	et, fi := toy(t, "et"), toy(t, "fi").Train
	args, out := quickTransfer(t, et.Train)
	printed := succeed(t, lines(et.MonoEnglish[20:50]), with(args, "--parent", pairFiles(t, fi[:150]), "--parent", file(t, tsv(fi[150:200])),
		"--child", file(t, tsv(et.Train[:100])), "--child", pairFiles(t, slices.Concat(et.Train[100:150], et.Test[59:])), "--dev", pairFiles(t, et.Dev[:20]),
		"--test", named(t, "news.tsv", tsv(et.Test[:40])), "--test", named(t, "law.tsv", tsv(et.Test[40:])),
		"--mono", file(t, lines(et.MonoEnglish[:20])), "--mono", "-")...)
	hasRows(t, printed, "parent | 180 | 20 | 0 | 0", "child | 150 | 20 | 60 | 1", "monolingual | 50 | 0 | 0 | 0")
	if table := read(out, "transfer.md"); !regexp.MustCompile(`news.tsv 150 / 40; .*law.tsv 150 / 20`).MatchString(table) {
		t.Errorf("each test set should have a row:\n%s", table)
	}
	if read(out, "translations", "reference.txt") != lines(et.Test.Targets()) {
		t.Error("the references are not those of both test sets, in order")
	}
}
