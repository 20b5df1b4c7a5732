package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// stallTimeout ends an attempt on which nothing has arrived for this long.
	stallTimeout = 30 * time.Second
	// A download gives up after so many attempts in a row that bring nothing. One that has begun is worth more patience.
	attemptsAtFirst, attemptsOnceBegun = 3, 8
)

// A refusal is an answer that asking again will not change.
type refusal struct{ error }

// download saves a file in Cache, once it has passed its checks. What has arrived stays in NAME.part, so that
// a cut connection or a later run goes on from there.
func (c Catalog) download(ctx context.Context, f File) error {
	path := filepath.Join(c.Cache, f.Name)
	if err := os.MkdirAll(c.Cache, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.Cache, "."+f.Name+".lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if exists(path) { // another process was first
		return nil
	}

	part := partial{path + ".part"}
	for fruitless, most := 0, part.size(); ; {
		err := c.attempt(ctx, f, part)
		if err == nil {
			break
		}
		limit := attemptsAtFirst
		if fruitless++; part.size() > most {
			fruitless, most = 0, part.size()
		}
		if most > 0 {
			limit = attemptsOnceBegun
		}
		if _, refused := errors.AsType[refusal](err); refused || fruitless >= limit || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		c.logf("%s: %v; trying again", f.Name, err)
		select {
		case <-time.After(c.Pause << fruitless):
		case <-ctx.Done():
		}
	}
	err := f.check(ctx, part.path)
	if ctx.Err() != nil { // it is whole, and only unchecked
		return ctx.Err()
	}
	if err == nil {
		c.notePass(f, part.path)
		err = os.Rename(part.path, path)
	}
	_, _ = os.Remove(part.path), os.Remove(part.versionFile()) // at worst they take up room
	return err
}

// A partial is an unfinished download. A second file holds the server's name for the version that it is of.
type partial struct{ path string }

func (p partial) versionFile() string { return p.path + ".version" }

func (p partial) size() int64 {
	info, err := os.Stat(p.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// attempt asks once for the rest of a file.
func (c Catalog) attempt(ctx context.Context, f File, part partial) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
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
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	flags, answered := os.O_WRONLY|os.O_CREATE|os.O_APPEND, fmt.Errorf("the server answered %s", response.Status)
	switch code := response.StatusCode; {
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
		return answered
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
