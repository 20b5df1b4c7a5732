// Fetch fills a folder with LibreOffice's text in some languages, for use without a network: fetch DIR LANG...
package main

import (
	"context"
	"log"
	"os"

	"github.com/heirloom-mt/heirloom/lib/catalog"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: fetch DIR LANG...")
	}
	c := catalog.Catalog{Cache: os.Args[1], Data: os.Getenv("HEIRLOOM_DATA"), Log: os.Stderr}
	for _, lang := range os.Args[2:] {
		if _, err := c.Load(context.Background(), catalog.LibreOffice, lang); err != nil {
			log.Fatal(err)
		}
	}
}
