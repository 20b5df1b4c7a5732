package data

import (
	"fmt"
	"slices"
)

// Published describes the papers' own corpora: the files, and how each language's text is made from them.
type Published struct {
	Files map[string]File            // by the name under which each is kept
	Texts map[string]map[string]Text // by paper, "wmt18" or "wmt20", and by language
}

// A File is one download.
type File struct {
	Title, Licence string
	URL            string // of the file or, if it is ByHand, of the page on which to register
	ByHand         bool
	Size           int64  // published, or else 0
	About          int64  // a guess at an unpublished size
	SHA256, MD5    string // published, or else ""
	Lookalike      Lookalike
}

// A Lookalike is another release's file, with the same name and layout, which only its size gives away.
type Lookalike struct {
	Title string
	Lines int // within a factor of 2; 0 if there is no such file
}

// A Text is the corpora of one language with English.
type Text struct {
	Title              string
	Train, Dev, Test   []Part
	MinWords, MaxWords int      // on both sides of a training pair; a MaxWords of 0 is no limit
	Mono, MonoEnglish  []string // gzipped files of lines

	// The papers' sizes, for recipes and estimates.
	Pairs, MonoLines, MonoEnglishLines int
	TestDomains                        []Domain
}

// A Part is the pairs in one file: in two members of a tar archive, or in the last two of some columns.
type Part struct {
	File    string
	Members [2]string // the language and English, as plain lines or SGML

	Columns int    // with tabs between them; the language and English come last
	Pattern string // the members that have these columns, if the file is a tar archive
}

// A Domain is a run of lines with one kind of text.
type Domain struct {
	Name  string
	Lines int
}

// PaperCorpora describes the corpora of the paper scale.
func PaperCorpora() Published {
	const wmt18, research = "https://data.statmt.org/wmt18/translation-task/", "free for research"
	const czeng, czengLicence = "https://ufal.mff.cuni.cz/czeng", "non-commercial research, after registering"
	const europarl, rapid, hansard = "training-parallel-ep-v8.tgz", "rapid2016.tgz", "Nunavut-Hansard-Inuktitut-English-Parallel-Corpus-3.0"
	files := map[string]File{
		europarl: {Title: "Europarl v8", Licence: research, URL: wmt18 + europarl, Size: 246201434,
			SHA256: "953eaf7f24dcfc87eff6845d13ec6ca8acbee0ccf7edf4063b8b94e943933a96"},
		rapid: {Title: "Rapid 2016", Licence: research, URL: wmt18 + rapid, Size: 161050516,
			SHA256: "41557dd5d8f0ed3a6d98bce3b798b1a9d3b68361eb99d902329ddbb943a6b55a"},
		hansard + ".1.tgz": {Title: "Nunavut Hansard 3.0.1", Licence: "CC-BY-4.0, Joanis et al. 2020", About: 202 << 20,
			URL: "https://nrc-digital-repository.canada.ca/eng/view/dataset/?id=c7e34fa7-7629-43c2-bd6d-19b32bf64f60"},
		"czeng20-train.gz":  {Title: "CzEng 2.0, authentic", Licence: czengLicence, URL: czeng, ByHand: true, About: 5e9},
		"czeng20-enmono.gz": {Title: "CzEng 2.0, synthetic Czech", Licence: czengLicence, URL: czeng, ByHand: true, About: 8e9},
	}
	for name, archive := range WMT().Archives {
		files[name] = File{Title: "WMT dev and test sets", Licence: research + ", not for redistribution", URL: archive.URL, MD5: archive.MD5, About: 2e7}
	}
	var czeng16 []Part
	for i := range 10 {
		name := fmt.Sprintf("data-plaintext-format.%d.tar", i)
		files[name] = File{Title: "CzEng 1.6", Licence: czengLicence, URL: czeng + "/czeng16", ByHand: true, About: 4e8,
			Lookalike: Lookalike{"CzEng 1.0", 1_500_000}} // a tenth of its 15M pairs, against 5M to 6M here
		czeng16 = append(czeng16, Part{File: name, Columns: 4, Pattern: "data.plaintext-format/??train.gz"})
	}
	news := func(lang string, first, last, lines int) (names []string) {
		for year := first; year <= last; year++ {
			name := fmt.Sprintf("news.%d.%s.shuffled.deduped.gz", year, lang)
			files[name] = File{Title: "News Crawl", Licence: research, URL: "https://data.statmt.org/news-crawl/" + lang + "/" + name,
				About: int64(55 * lines / (last - first + 1))}
			names = append(names, name)
		}
		return names
	}
	sides := func(file, stem, lang string) Part {
		return Part{File: file, Members: [2]string{stem + "." + lang, stem + ".en"}}
	}
	toEnglish := func(file, set, lang string) []Part {
		return []Part{{File: file, Members: [2]string{set + "-" + lang + "en-src." + lang + ".sgm", set + "-" + lang + "en-ref.en.sgm"}}}
	}
	toCzech := func(year int) []Part {
		set := fmt.Sprintf("test/newstest20%d-encs-", year)
		return []Part{{File: fmt.Sprintf("wmt%d-test.tgz", year), Members: [2]string{set + "ref.cs.sgm", set + "src.en.sgm"}}}
	}
	finnic := func(lang string, pairs, monoLines int, dev []Part) Text {
		return Text{Title: "Europarl v8, Rapid 2016 and WMT news (" + research + ")", Pairs: pairs, MinWords: 4, MaxWords: 75,
			Train: []Part{sides(europarl, "training/europarl-v8."+lang+"-en", lang), sides(rapid, "rapid2016.en-"+lang, lang)},
			Dev:   dev, Test: toEnglish("wmt18-test.tgz", "test/newstest2018", lang),
			Mono: news(lang, 2014, 2017, monoLines), MonoLines: monoLines}
	}

	texts := map[string]map[string]Text{
		"wmt18": {
			"et": finnic("et", 800_000, 2_600_000, toEnglish("wmt18-dev.tgz", "dev/newsdev2018", "et")),
			"fi": finnic("fi", 2_800_000, 12_000_000, toEnglish("wmt15-test.tgz", "test/newstest2015", "fi")),
			"cs": {Title: "CzEng 1.6 and WMT news (non-commercial research)", Pairs: 62_000_000,
				Train: czeng16, Dev: toCzech(16), Test: slices.Concat(toCzech(17), toCzech(18)),
				TestDomains: []Domain{{"WMT17", 3005}, {"WMT18", 2983}},
				Mono:        news("cs", 2007, 2017, 59_200_000), MonoLines: 59_200_000},
		},
		"wmt20": {
			"cs": {Title: "CzEng 2.0 (non-commercial research)", Pairs: 137_200_000,
				Train: []Part{{File: "czeng20-train.gz", Columns: 6}, {File: "czeng20-enmono.gz", Columns: 6}}, Dev: toCzech(16), Test: toCzech(18)},
			"iu": {Title: "Nunavut Hansard (Joanis et al. 2020, CC-BY-4.0) and WMT news (" + research + ")", Pairs: 1_300_000,
				Train: []Part{sides(hansard+".1.tgz", hansard+"/split/train", "iu")},
				Dev:   toEnglish("wmt20-dev.tgz", "dev/newsdev2020", "iu"), Test: toEnglish("wmt20-test.tgz", "sgm/newstest2020", "iu"),
				TestDomains: []Domain{{"Hansard", WMT().TestHansard}, {"news", WMT().Test[0].Lines - WMT().TestHansard}}},
		},
	}
	for _, languages := range texts {
		for lang, text := range languages {
			text.MonoEnglish, text.MonoEnglishLines = news("en", 2018, 2019, 51_700_000), 51_700_000
			languages[lang] = text
		}
	}
	return Published{files, texts}
}
