// Package input reads the files that people bring: parallel text, and text in one language.
//
// A file passes through three steps. Its bytes are decompressed, and taken from any archive. Its format is
// told from its start. If it has several columns or languages, one or two are chosen. Nothing is held in
// proportion to its size: each pass reads it anew. docs/files.md has the formats and the syntax.
package input
