package catalog

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/data"
)

// write gives the file a new time of change, however coarse the file system's clock.
func write(t *testing.T, dir, name string, content []byte) {
	t.Helper()
	path, changed := filepath.Join(dir, name), time.Now()
	if info, err := os.Stat(path); err == nil {
		changed = info.ModTime().Add(time.Hour)
	}
	check(t, os.WriteFile(path, content, 0o644))
	check(t, os.Chtimes(path, changed, changed))
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return content
}

func flipped(content []byte, bit int) []byte {
	content = bytes.Clone(content)
	content[bit/8] ^= 1 << (bit % 8)
	return content
}

func refused(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func gzipped(t *testing.T, level int, content []byte) []byte {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	check(t, err)
	_, err = w.Write(content)
	check(t, err)
	check(t, w.Close())
	return packed.Bytes()
}

func tarred(t *testing.T, name string, content []byte) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	check(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := w.Write(content)
	check(t, err)
	check(t, w.Close())
	return archive.Bytes()
}

func TestAFileWithNoPublishedSumIsPinned(t *testing.T) {
	c, file, _ := served(t, func(n int32, w http.ResponseWriter, r *http.Request) { serveFile(w, r, noise(byte(n))) })
	obtain := func() error { return c.Obtain(t.Context(), []File{file}) }
	check(t, obtain())
	if got, want := string(read(t, c.Cache, "news.gz.sha256")), fmt.Sprintf("%x  news.gz\n", sha256.Sum256(noise(1))); got != want {
		t.Errorf("the pin is %q, want %q", got, want)
	}

	// The store moves without its download, and the server's file has changed.
	moved := t.TempDir()
	check(t, os.Remove(filepath.Join(c.Cache, file.Name)))
	check(t, os.CopyFS(moved, os.DirFS(c.Cache)))
	c.Cache = moved
	wants := []string{"not the file that this store's results come from", c.pinFile(file), "HEIRLOOM_HOME"}
	refused(t, obtain(), wants...)
	for _, dir := range []string{c.Cache, c.Data} {
		write(t, dir, file.Name, noise(1))
		check(t, obtain())
		write(t, dir, file.Name, noise(9))
		if refused(t, obtain(), wants...); !bytes.Equal(read(t, dir, file.Name), noise(9)) {
			t.Errorf("a sound file in %s was replaced", dir)
		}
	}

	check(t, os.Truncate(c.pinFile(file), 10))
	refused(t, obtain(), c.pinFile(file)+" is damaged")
	check(t, os.Remove(c.pinFile(file)))
	check(t, obtain())
	write(t, c.Data, file.Name, noise(1))
	refused(t, obtain(), wants...)
}

func TestADamagedDownloadIsFetchedAgain(t *testing.T) {
	// Stored and not deflated, so that only the checksum at the very end reveals a flipped bit.
	want := gzipped(t, gzip.NoCompression, tarred(t, "train.et", bytes.Repeat([]byte("Tere, maailm!\n"), 1000)))
	c, file, requests := served(t, func(_ int32, w http.ResponseWriter, r *http.Request) { serveFile(w, r, want) })
	file.Name = "corpus.tgz"
	path, log := filepath.Join(c.Cache, file.Name), new(strings.Builder)
	c.Log = log
	mended := func(n int32) {
		t.Helper()
		if check(t, c.Obtain(t.Context(), []File{file})); requests.Load() != n || !bytes.Equal(read(t, path), want) {
			t.Errorf("%d requests, want %d, or the file differs", requests.Load(), n)
		}
	}
	mended(1)
	write(t, c.Cache, file.Name, want[:len(want)/2])
	if mended(2); !strings.Contains(log.String(), "Replacing "+path+": it is cut short") {
		t.Errorf("the log is %q", log)
	}

	info, err := os.Stat(path)
	check(t, err)
	write(t, c.Cache, file.Name, flipped(want, 8*5000))
	check(t, os.Chtimes(path, info.ModTime(), info.ModTime())) // as a failing disk leaves it
	_, err = c.archived(t.Context(), path, "train.et").Collect()
	refused(t, err, path, "invalid checksum", "run this again")
	mended(3)
}

func TestCzEngTenIsNotTakenForSixteen(t *testing.T) {
	file := File{Name: "data-plaintext-format.3.tar"}
	file.File = data.PaperCorpora().Files[file.Name]
	c := Catalog{Cache: t.TempDir(), Data: t.TempDir()}
	obtain := func(documents int) error {
		write(t, c.Data, file.Name, tarred(t, "data.plaintext-format/30train.gz", gzipped(t, gzip.BestSpeed, bytes.Repeat([]byte("ab\nc\n\n"), documents))))
		return c.Obtain(t.Context(), []File{file})
	}
	refused(t, obtain(750_000), "has 1500000 lines, so it is from CzEng 1.0 and not CzEng 1.6", "/czeng/czeng16")
	check(t, obtain(2_500_000))
}
