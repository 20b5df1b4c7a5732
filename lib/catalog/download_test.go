package catalog

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/data"
)

// noise is 100 kB that gzip has packed.
func noise(seed byte) []byte {
	var packed bytes.Buffer
	plain, w := make([]byte, 100_000), gzip.NewWriter(&packed)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(plain)
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

// cutting drops the connection after some bytes of the body.
type cutting struct {
	http.ResponseWriter
	left int
}

func (c *cutting) Write(data []byte) (int, error) {
	n, _ := c.ResponseWriter.Write(data[:min(len(data), c.left)])
	if c.left -= n; c.left == 0 {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, nil
}

func serveFile(w http.ResponseWriter, r *http.Request, content []byte) {
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// served is a file with no published sum, at a server that is told the number of each request.
func served(t *testing.T, serve func(n int32, w http.ResponseWriter, r *http.Request)) (Catalog, File, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(requests.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return Catalog{Cache: t.TempDir(), Data: t.TempDir(), after: atOnce}, File{Name: "news.gz", File: data.File{URL: server.URL}}, requests
}

func TestDownloadsSurviveBadConnections(t *testing.T) {
	want := noise(1)
	for name, c := range map[string]struct {
		requests int32
		serve    func(int32, http.ResponseWriter, *http.Request)
	}{
		"cut every 9 kB": {12, func(_ int32, w http.ResponseWriter, r *http.Request) { serveFile(&cutting{w, 9000}, r, want) }},
		"busy at first": {3, func(n int32, w http.ResponseWriter, r *http.Request) {
			if n < 3 {
				http.Error(w, "<h1>Busy</h1>", http.StatusServiceUnavailable)
				return
			}
			serveFile(w, r, want)
		}},
		"cut, and deaf to ranges": {2, func(n int32, w http.ResponseWriter, r *http.Request) {
			r.Header.Del("Range")
			serveFile(&cutting{w, int(n) * 60_000}, r, want)
		}},
		"changed since the cut": {2, func(n int32, w http.ResponseWriter, r *http.Request) {
			serveFile(&cutting{w, int(n) * 60_000}, r, noise(byte(n-1)))
		}},
		"said to be encoded": {1, func(_ int32, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			serveFile(w, r, want)
		}},
	} {
		catalog, file, requests := served(t, c.serve)
		shown := false
		catalog.Progress = func(string, int) (func(int), func()) { return func(int) { shown = true }, func() {} }
		err := errors.Join(catalog.Obtain(t.Context(), []File{file}), catalog.Obtain(t.Context(), []File{file}))
		got, _ := os.ReadFile(filepath.Join(catalog.Cache, file.Name))
		if left, _ := filepath.Glob(filepath.Join(catalog.Cache, "*.part*")); err != nil || !bytes.Equal(got, want) || requests.Load() != c.requests || left != nil || !shown {
			t.Errorf("%s: got %d bytes in %d requests, and left %v: %v", name, len(got), requests.Load(), left, err)
		}
	}
}

func TestALaterRunAsksOnlyForTheRest(t *testing.T) {
	want := noise(1)
	ctx, cancel := context.WithCancel(t.Context())
	var asked atomic.Value
	catalog, file, _ := served(t, func(n int32, w http.ResponseWriter, r *http.Request) {
		if asked.Store(r.Header.Get("Range")); n == 2 {
			cancel()
			return
		}
		serveFile(&cutting{w, 70_000}, r, want)
	})
	file.Size, file.SHA256 = int64(len(want)), fmt.Sprintf("%x", sha256.Sum256(want))
	catalog.Log = onWrite(func(int) {})
	if err := catalog.Obtain(ctx, []File{file}); !errors.Is(err, context.Canceled) || catalog.Has(file) {
		t.Fatalf("got %v", err)
	}
	if err := catalog.Obtain(t.Context(), []File{file}); err != nil || asked.Load() != "bytes=70000-" {
		t.Errorf("asked for %q: %v", asked.Load(), err)
	}
}

func TestWrongFilesAreNamedAndNotKept(t *testing.T) {
	good := noise(1)
	for want, c := range map[string]struct {
		content []byte
		md5     string
	}{
		"its MD5 is":       {good, "0123"},
		"cut short":        {good[:5000], ""},
		"already unpacked": {[]byte("Tere, maailm!\n"), ""},
		"a web page":       {[]byte("<!DOCTYPE html><p>Not found"), ""},
		"404":              {nil, ""},
	} {
		catalog, file, requests := served(t, func(_ int32, w http.ResponseWriter, r *http.Request) {
			if c.content == nil {
				http.NotFound(w, r)
				return
			}
			serveFile(w, r, c.content)
		})
		file.MD5 = c.md5
		err := catalog.Obtain(t.Context(), []File{file})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file.URL) || catalog.Has(file) || requests.Load() != 1 {
			t.Errorf("downloaded: got %v after %d requests, want %q", err, requests.Load(), want)
		}
		if c.content != nil {
			check(t, os.WriteFile(filepath.Join(catalog.Data, file.Name), c.content, 0o644))
			if err := catalog.Obtain(t.Context(), []File{file}); err == nil || !strings.Contains(err.Error(), want) || !catalog.Has(file) {
				t.Errorf("put there by hand: got %v, want %q", err, want)
			}
		}
	}
}
