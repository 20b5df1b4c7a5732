package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// stallTimeout ends an attempt on which nothing has arrived for this long.
const stallTimeout = 30 * time.Second

// lock waits for a lock in Cache. Its unlock may be called whatever the error.
func (c Catalog) lock(ctx context.Context, name string) (unlock func(), err error) {
	lock, locked := flock.New(filepath.Join(c.Cache, name)), false
	if err = os.MkdirAll(c.Cache, 0o755); err == nil {
		locked, err = lock.TryLock()
	}
	if err == nil && !locked {
		c.logf("Waiting for other work on %s", strings.TrimPrefix(strings.TrimSuffix(name, ".lock"), "."))
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		err = fmt.Errorf("locking %s: %w", c.Cache, err)
	}
	return func() { _ = lock.Close() }, err
}

// download saves a file in Cache, over any damaged one, once it has passed its checks. What has arrived stays in
// NAME.part, so that a cut connection or a later run goes on from there. Unless it is nil, viaApt is tried first.
func (c Catalog) download(ctx context.Context, f File, waits waits, viaApt func() ([]byte, error)) error {
	path := filepath.Join(c.Cache, f.Name)
	unlock, err := c.lock(ctx, "."+f.Name+".lock")
	defer unlock()
	if err != nil {
		return err
	}
	if sum, err := c.check(ctx, f, path); err == nil { // another process was first
		return c.accept(f, path, sum)
	}
	c.logf("Fetching %s (%s, about %.1f MB; licence: %s)", f.Name, f.Title, float64(f.Bytes())/1e6, f.Licence)
	if viaApt != nil {
		deb, err := viaApt()
		if err == nil {
			return renameio.WriteFile(path, deb, 0o644, renameio.WithTempDir(c.Cache))
		}
		if !errors.Is(err, errNoApt) && ctx.Err() == nil {
			c.logf("No %s from apt: %v", f.Name, err)
		}
	}
	part := &partial{path: path + ".part"}
	sum, err := c.fetch(ctx, f, part, waits)
	if err == nil {
		err = c.accept(f, part.path, sum)
	}
	if err == nil {
		err = os.Rename(part.path, path)
		part.discard()
	}
	return err
}

// A partial is an unfinished download. A second file holds the server's name for the version that it is of.
type partial struct {
	path      string
	most      int64 // bytes that it has held; a server that always starts over brings nothing short of this
	restarted bool  // after it failed its checks
}

func (p *partial) discard() {
	_, _, p.most = os.Remove(p.path), os.Remove(p.versionFile()), 0 // at worst they take up room
}

func (p *partial) versionFile() string { return p.path + ".version" }

func (p *partial) size() int64 {
	info, err := os.Stat(p.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// attempt asks once for the rest of a file.
func (c Catalog) attempt(ctx context.Context, f File, address string, part *partial) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return refusal{err}
	}
	request.Header.Set("Accept-Encoding", "identity") // or Go would unzip a .gz that is served as encoded
	have := part.size()
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
		if version, _ := os.ReadFile(part.versionFile()); len(version) > 0 {
			request.Header.Set("If-Range", string(version)) // a file that has changed comes whole
		}
	}
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // without the address, which the caller knows
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	code, flags := response.StatusCode, os.O_WRONLY|os.O_CREATE|os.O_APPEND
	switch answered := fmt.Errorf("the server answered %d %s", code, http.StatusText(code)); {
	case code == http.StatusOK:
		flags, have = flags|os.O_TRUNC, 0
		version := response.Header.Get("ETag")
		if version == "" || strings.HasPrefix(version, "W/") { // If-Range takes no weak tag
			version = response.Header.Get("Last-Modified")
		}
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return refusal{errWebPage}
		} else if err := os.WriteFile(part.versionFile(), []byte(version), 0o644); err != nil {
			return refusal{err}
		}
	case code == http.StatusRequestedRangeNotSatisfiable && have > 0:
		return nil // all is here, if the checks agree
	case code >= 500, code == http.StatusRequestTimeout, code == http.StatusTooManyRequests:
		wait := retryAfter(response.Header)
		if wait > 0 {
			answered = fmt.Errorf("%w, and said to wait %s", answered, wait.Round(time.Second))
		}
		return busy{answered, wait}
	case code != http.StatusPartialContent:
		return refusal{answered}
	}

	file, err := os.OpenFile(part.path, flags, 0o644)
	if err != nil {
		return refusal{err}
	}
	body, total := io.Reader(response.Body), cmp.Or(f.Size, have+response.ContentLength)
	if f.Size > 0 {
		body = io.LimitReader(body, f.Size-have+1)
	}
	show, done := c.progress(f.Name+", MB", int(total/1e6))
	defer done()
	_, err = io.Copy(file, io.TeeReader(body, onWrite(func(n int) {
		have += int64(n)
		stall.Reset(stallTimeout)
		show(int(have / 1e6))
	})))
	if _, unwritten := errors.AsType[*os.PathError](err); unwritten {
		err = refusal{err}
	}
	return cmp.Or(err, file.Close())
}

type onWrite func(bytes int)

func (f onWrite) Write(data []byte) (int, error) {
	f(len(data))
	return len(data), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
