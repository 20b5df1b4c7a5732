package catalog

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// pool adds a host that is tried before the fixture's archive, and is told the number of each request.
func (f *fixture) pool(serve func(n int32, w http.ResponseWriter, deb []byte)) *atomic.Int32 {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve(requests.Add(1), w, f.debs[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/pool/"), "_1.0_all.deb")])
	}))
	f.t.Cleanup(server.Close)
	f.spec.Pools = append(f.spec.Pools, server.URL+"/pool/")
	return requests
}

// waited records the waits from now on.
func (f *fixture) waited() *[]time.Duration {
	waits := new([]time.Duration)
	f.after = func(d time.Duration) <-chan time.Time { *waits = append(*waits, d); return atOnce(d) }
	return waits
}

func limited(w http.ResponseWriter, retryAfter string) {
	w.Header().Set("Date", "Mon, 01 Jan 2024 12:00:00 GMT")
	w.Header().Set("Retry-After", retryAfter)
	w.WriteHeader(http.StatusTooManyRequests)
}

func hangUp(http.ResponseWriter, []byte) { panic(http.ErrAbortHandler) }

func TestOneGoodHostIsEnough(t *testing.T) {
	for name, bad := range map[string]struct {
		asked int32 // a host that is struggling is not asked for the later packages
		serve func(http.ResponseWriter, []byte)
	}{
		"down":         {1, hangUp},
		"rate-limited": {1, func(w http.ResponseWriter, _ []byte) { limited(w, "120") }},
		"blocking":     {3, func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusForbidden) }},
		"superseded":   {3, func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) }},
		"corrupt":      {3, func(w http.ResponseWriter, deb []byte) { serveWhole(w, make([]byte, len(deb))) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, serveWhole)
			asked, waits := f.pool(func(_ int32, w http.ResponseWriter, deb []byte) { bad.serve(w, deb) }), f.waited()
			if f.loads(3); asked.Load() != bad.asked || *waits != nil {
				t.Errorf("the pool was asked %d times, with waits of %v", asked.Load(), *waits)
			}
			f.logged("No help-en_1.0_all.deb from 127.0.0.1")

			f = newFixture(t, bad.serve)
			f.pool(func(_ int32, w http.ResponseWriter, deb []byte) { serveWhole(w, deb) })
			f.loads(0)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"90": 90 * time.Second, "Mon, 01 Jan 2024 12:00:45 GMT": 45 * time.Second,
		"0": time.Second, "-5": time.Second, "soon": time.Second, "Mon, 01 Jan 2024 11:00:00 GMT": time.Second,
	} {
		f := newFixture(t, func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusForbidden) })
		f.pool(func(n int32, w http.ResponseWriter, deb []byte) {
			if n == 1 {
				limited(w, header)
				return
			}
			serveWhole(w, deb)
		})
		waits := f.waited()
		if f.loads(1); !slices.Equal(*waits, []time.Duration{want}) {
			t.Errorf("%q: waited %v, want %v", header, *waits, want)
		}
		f.logged("429 Too Many Requests", "again in "+want.String())
	}
}

func TestPatienceEnds(t *testing.T) {
	const s = time.Second
	for want, c := range map[string]struct {
		waits []time.Duration
		serve func(http.ResponseWriter, []byte)
	}{
		"EOF":              {[]time.Duration{s, 2 * s}, hangUp},
		"429 Too Many":     {[]time.Duration{s, 2 * s, 4 * s, 8 * s, 16 * s, 32 * s, 60 * s}, func(w http.ResponseWriter, _ []byte) { limited(w, "") }},
		"to wait 24h0m0s":  {nil, func(w http.ResponseWriter, _ []byte) { limited(w, "86400") }},
		"to wait 1193046h": {nil, func(w http.ResponseWriter, _ []byte) { limited(w, "99999999999999999999") }},
	} {
		f := newFixture(t, c.serve)
		waits := f.waited()
		if f.fails(want, "Try again later", "l10n-et_1.0_all.deb from"); !slices.Equal(*waits, c.waits) {
			t.Errorf("%s: waited %v, want %v", want, *waits, c.waits)
		}
	}
}

func TestADamagedPartStartsAfresh(t *testing.T) {
	want := noise(1)
	c, file, requests := served(t, func(_ int32, w http.ResponseWriter, r *http.Request) { serveFile(w, r, want) })
	write(t, c.Cache, file.Name+".part", flipped(want[:50_000], 8000))
	if err := c.Obtain(t.Context(), []File{file}); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}
