package data

import (
	_ "embed"
	"encoding/json"
)

//go:embed corpora.json
var corporaJSON string

// A DebianCorpus is translated software, as published in Debian's packages.
type DebianCorpus struct {
	Title     string                    `json:"title"`
	Licence   string                    `json:"licence"`
	Version   string                    `json:"version"` // of every package
	Release   string                    `json:"release"` // the codename of the Debian that has this version
	Pools     []string                  `json:"pools"`   // with a package's file name appended, its address while it is current
	Archive   string                    `json:"archive"` // with a package's SHA-1 appended, its permanent address
	English   DebianPackage             `json:"english"` // the original of the help pages
	Languages map[string]DebianLanguage `json:"languages"`
}

// A DebianLanguage is one translation of a [DebianCorpus].
type DebianLanguage struct {
	Help      DebianPackage `json:"help"`
	Interface DebianPackage `json:"interface"`
	// TrainPairs, unless 0, limits the training pairs. The rest become monolingual text.
	TrainPairs int  `json:"train_pairs"`
	Unspaced   bool `json:"unspaced"`   // no spaces between words
	Pairs      int  `json:"pairs"`      // that the split leaves for training
	MonoLines  int  `json:"mono_lines"` // and as monolingual text
	// ByDomain, unless nil, gives the sizes of the text when the help pages are kept apart. Help is chosen, and the rest follow.
	ByDomain *struct{ Help, Interface, Mono, Test int } `json:"by_domain"`
}

// A DebianPackage pins one file.
type DebianPackage struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA1   string `json:"sha1"`   // locates it in the archive
	SHA256 string `json:"sha256"` // checks it
}

// LibreOffice describes the corpus of the laptop scale.
func LibreOffice() DebianCorpus { return corpora().LibreOffice }

func corpora() (all struct {
	LibreOffice DebianCorpus `json:"libreoffice"`
	WMT         WMTCorpus    `json:"wmt"`
}) {
	if err := json.Unmarshal([]byte(corporaJSON), &all); err != nil {
		panic("data/corpora.json: " + err.Error()) // it is embedded, so this is a fault of the build
	}
	return all
}
