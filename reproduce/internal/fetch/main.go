// Fetch fills a folder with LibreOffice's text in some languages, for use without a network: fetch DIR LANG...
package main

import (
	"context"
	"log"
	"os"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: fetch DIR LANG...")
	}
	c := experiment.OpenCatalog(os.Args[1], report.Display{Log: os.Stderr})
	for _, lang := range os.Args[2:] {
		if _, err := c.Load(context.Background(), catalog.LibreOffice, lang); err != nil {
			log.Fatal(err)
		}
	}
}
