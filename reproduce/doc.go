// Package reproduce holds the tests of the product as a whole: the notebooks under the real
// kernel, and the binaries that make installs and packs. make test runs them.
package reproduce
