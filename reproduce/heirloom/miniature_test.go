package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A miniature is all the papers' files in their published layouts, filled with the toy languages.
type miniature struct {
	spec     data.Published
	files    map[string][]byte
	toy      map[string]catalog.Splits
	requests atomic.Int32
}

func gz(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(content))
	must(0, w.Close())
	return packed.Bytes()
}

// tarOf adds members that would leave the folder, or lead out of it, if they were unpacked.
func tarOf(members map[string]string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	members["../escaped"] = "out"
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(0, w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: "../escaped"}))
		must(0, w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(members[name]))}))
		must(w.Write([]byte(members[name])))
	}
	must(0, w.Close())
	return archive.Bytes()
}

func sgml(sentences []string) string {
	text := "<srcset setid=\"news\" srclang=\"any\">\n<doc sysid=\"ref\" docid=\"1\">\n<p>\n"
	for i, sentence := range sentences {
		text += fmt.Sprintf("<seg id=\"%d\">%s</seg>\n", i+1, sentence)
	}
	return text + "</p>\n</doc>\n</srcset>\n"
}

func columns(pairs corpus.Corpus, first string) []byte {
	var text []byte
	for i, p := range pairs {
		if text = fmt.Appendf(text, "%s\t%s\t%s\n", first, p.Source, p.Target); i%7 == 0 {
			text = append(text, '\n') // between documents
		}
	}
	return gz(text)
}

func newMiniature(t *testing.T) *miniature {
	m := &miniature{spec: data.PaperCorpora(), files: map[string][]byte{}, toy: map[string]catalog.Splits{}}
	for _, lang := range []string{"cs", "et", "fi", "iu"} {
		m.toy[lang] = must(catalog.Catalog{}.Load(t.Context(), catalog.Toy, lang))
	}
	cs, et, fi, iu := m.toy["cs"], m.toy["et"], m.toy["fi"], m.toy["iu"]
	members := map[string]map[string]string{}
	add := func(file, other, english string, pairs corpus.Corpus) {
		format := lines
		if strings.HasSuffix(other, ".sgm") {
			format = sgml
		}
		if members[file] == nil {
			members[file] = map[string]string{}
		}
		members[file][other], members[file][english] = format(pairs.Sources()), format(pairs.Targets())
	}
	// Each corpus has lines that must go: blank, one-sided, not UTF-8, and from a test set, its own or its child's.
	dirty := func(pairs corpus.Corpus, tested corpus.Pair) corpus.Corpus {
		return slices.Concat(pairs[:9], corpus.Corpus{{}, {Source: "a b c d e"}, {Source: "a b c \xff", Target: "a b c d"}, {Source: "w x y z", Target: tested.Target}}, pairs[9:])
	}
	const europarl, hansard = "training-parallel-ep-v8.tgz", "Nunavut-Hansard-Inuktitut-English-Parallel-Corpus-3.0"
	add(europarl, "training/europarl-v8.et-en.et", "training/europarl-v8.et-en.en", dirty(et.Train[:300], et.Test[0]))
	add(europarl, "training/europarl-v8.fi-en.fi", "training/europarl-v8.fi-en.en", dirty(fi.Train[:1500], et.Test[0]))
	add("rapid2016.tgz", "rapid2016.en-et.et", "rapid2016.en-et.en", append(slices.Clone(et.Train[300:]), corpus.Pair{Source: "liiga lühike", Target: "too short"}))
	add("rapid2016.tgz", "rapid2016.en-fi.fi", "rapid2016.en-fi.en", fi.Train[1500:])
	add(hansard+".1.tgz", hansard+"/split/train.iu", hansard+"/split/train.en", dirty(iu.Train, iu.Test[0]))
	add("wmt18-dev.tgz", "dev/newsdev2018-eten-src.et.sgm", "dev/newsdev2018-eten-ref.en.sgm", et.Dev)
	add("wmt18-test.tgz", "test/newstest2018-eten-src.et.sgm", "test/newstest2018-eten-ref.en.sgm", et.Test)
	add("wmt18-test.tgz", "test/newstest2018-fien-src.fi.sgm", "test/newstest2018-fien-ref.en.sgm", fi.Test)
	add("wmt15-test.tgz", "test/newstest2015-fien-src.fi.sgm", "test/newstest2015-fien-ref.en.sgm", fi.Dev)
	add("wmt16-test.tgz", "test/newstest2016-encs-ref.cs.sgm", "test/newstest2016-encs-src.en.sgm", cs.Dev)
	add("wmt17-test.tgz", "test/newstest2017-encs-ref.cs.sgm", "test/newstest2017-encs-src.en.sgm", cs.Test[:30])
	add("wmt18-test.tgz", "test/newstest2018-encs-ref.cs.sgm", "test/newstest2018-encs-src.en.sgm", cs.Test[30:])
	add("wmt20-dev.tgz", "dev/newsdev2020-iuen-src.iu.sgm", "dev/newsdev2020-iuen-ref.en.sgm", iu.Dev)
	add("wmt20-test.tgz", "sgm/newstest2020-iuen-src.iu.sgm", "sgm/newstest2020-iuen-ref.en.sgm", iu.Test)
	for name, files := range members {
		m.files[name] = gz(tarOf(files))
	}
	m.files["czeng20-train.gz"] = columns(dirty(cs.Train[:900], iu.Test[0]), "id\t0.9\t1\t1")
	m.files["czeng20-enmono.gz"] = columns(cs.Train[900:1800], "id\t0.9\t1\t1")
	for i := range 10 {
		m.files[fmt.Sprintf("data-plaintext-format.%d.tar", i)] = tarOf(map[string]string{
			fmt.Sprintf("data.plaintext-format/%d0train.gz", i): string(columns(cs.Train[200*i:][:100], "id\t0.9")),
			fmt.Sprintf("data.plaintext-format/%d1train.gz", i): string(columns(cs.Train[200*i+100:][:100], "id\t0.9")),
			"data.plaintext-format/98dtest.gz":                  string(columns(cs.Train[:5], "id\t0.9"))})
	}
	news := func(lang string, first, last int, text []string) {
		for year := first; year <= last; year++ {
			m.files[fmt.Sprintf("news.%d.%s.shuffled.deduped.gz", year, lang)] = gz([]byte(lines(append(slices.Clone(text[50*(year-first):][:50]), ""))))
		}
	}
	news("et", 2014, 2017, et.Mono)
	news("fi", 2014, 2017, fi.Mono)
	news("cs", 2007, 2017, cs.Mono)
	news("en", 2018, 2019, append([]string{iu.Test[0].Target}, iu.MonoEnglish...))
	m.serve(t)
	return m
}

// serve points the description at a server on loopback, which has no file that needs registration.
func (m *miniature) serve(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(m.files[r.URL.Path[1:]]))
	}))
	t.Cleanup(server.Close)
	for name, f := range m.spec.Files {
		if !f.ByHand {
			f.URL = server.URL + "/" + name
		}
		if f.MD5 != "" {
			f.MD5 = fmt.Sprintf("%x", md5.Sum(m.files[name]))
		} else if f.SHA256 != "" {
			f.SHA256, f.Size = fmt.Sprintf("%x", sha256.Sum256(m.files[name])), int64(len(m.files[name]))
		}
		m.spec.Files[name] = f
	}
	for _, texts := range m.spec.Texts {
		for _, text := range texts {
			for i := range text.TestDomains {
				text.TestDomains[i].Lines = 30
			}
		}
	}
}
