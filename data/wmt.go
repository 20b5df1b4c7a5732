package data

import "slices"

// A WMTCorpus is Inuktitut and English text from WMT's dev and test sets.
type WMTCorpus struct {
	Title    string                `json:"title"`
	Licence  string                `json:"licence"`
	Archives map[string]WMTArchive `json:"archives"` // by the name under which each is kept

	Dev  [2]WMTText `json:"dev"` // Inuktitut, then English
	Test [2]WMTText `json:"test"`
	Mono []WMTText  `json:"mono"` // English news

	// Each set starts with this many lines of the Nunavut Hansard. The rest is news.
	DevHansard  int `json:"dev_hansard"`
	TestHansard int `json:"test_hansard"`
	Pairs       int `json:"pairs"` // that are left for training
}

// A WMTArchive pins one download.
type WMTArchive struct {
	URL string `json:"url"`
	MD5 string `json:"md5"`
}

// A WMTText is one side of a set, as SGML in an archive or as a file of plain lines.
type WMTText struct {
	Archive string `json:"archive"`
	Member  string `json:"member"`
	File    string `json:"file"`
	Lines   int    `json:"lines"`
	SHA256  string `json:"sha256"` // of the plain lines with single spaces, joined by LF
}

// WMT describes the Inuktitut corpus of the laptop scale.
func WMT() WMTCorpus { return corpora().WMT }

// Texts lists Dev, Test and Mono, in that order.
func (c WMTCorpus) Texts() []WMTText { return slices.Concat(c.Dev[:], c.Test[:], c.Mono) }
