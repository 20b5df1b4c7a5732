package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// An address is given up after so many attempts in a row that bring nothing. A server that has answered is
	// worth more patience than a silence, which may mean that there is no network.
	attemptsAtFirst, attemptsOnceAnswered = 3, 8

	longestBackoff    = time.Minute
	longestRetryAfter = 5 * time.Minute // past this, the user would rather be told
)

// A refusal is an answer that asking again will not change.
type refusal struct{ error }

// busy is an answer that asking later may change.
type busy struct {
	error
	retryAfter time.Duration // 0 if the server did not say
}

// retryAfter reads that header, which holds seconds or a date by the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0)
}

// waits holds how long each host is yet to be left alone. Files that come from the same hosts share one, so that
// the second starts with the host that served the first.
type waits map[string]time.Duration

// An address is one of a file's, and how it has fared.
type address struct {
	url, host string
	fruitless int // attempts in a row
	answered  bool
}

// fetch fills part from whichever of a file's addresses may be asked soonest, and returns its sum once it has
// passed its checks.
func (c Catalog) fetch(ctx context.Context, f File, part *partial, waits waits) (sum string, err error) {
	var addresses []*address
	for _, link := range append(slices.Clone(f.mirrors), f.URL) {
		a := &address{url: link, host: link}
		if parsed, err := url.Parse(link); err == nil {
			a.host = parsed.Host
		}
		addresses = append(addresses, a)
	}
	var failures []string
	for len(addresses) > 0 {
		a := slices.MinFunc(addresses, func(a, b *address) int { return cmp.Compare(waits[a.host], waits[b.host]) })
		wait := waits[a.host]
		if wait > longestRetryAfter || wait > 0 && c.impatient {
			err = refusal{fmt.Errorf("it is not to be asked again for %s", wait.Round(time.Second))}
		} else if err = c.wait(ctx, a.host, waits); err == nil {
			sum, err = c.fetchFrom(ctx, f, a, part)
		}
		if err == nil || ctx.Err() != nil {
			return sum, ctx.Err()
		}
		if !c.schedule(a, err, waits) {
			failures = append(failures, fmt.Sprintf("%s: %v", a.host, err))
			addresses = slices.DeleteFunc(addresses, func(b *address) bool { return b == a })
		}
		if len(addresses) > 0 {
			c.logf("No %s from %s: %v", f.Name, a.host, err)
		}
	}
	return "", errors.New(strings.Join(failures, "; "))
}

// schedule notes a failure, and reports whether the address is to be asked again.
func (c Catalog) schedule(a *address, err error, waits waits) bool {
	if _, refused := errors.AsType[refusal](err); refused {
		return false
	}
	answer, isBusy := errors.AsType[busy](err)
	waits[a.host] = max(answer.retryAfter, min(cmp.Or(c.Pause, time.Second/2)<<a.fruitless, longestBackoff))
	limit := attemptsAtFirst
	if a.answered = a.answered || isBusy; a.answered {
		limit = attemptsOnceAnswered
	}
	return a.fruitless < limit && !c.impatient && waits[a.host] <= longestRetryAfter
}

// wait lets a host's time pass, for the other hosts too.
func (c Catalog) wait(ctx context.Context, host string, waits waits) error {
	wait, after := waits[host], c.after
	if wait == 0 {
		return nil
	}
	if after == nil {
		after = time.After
	}
	c.logf("Asking %s again in %s", host, wait.Round(time.Millisecond))
	select {
	case <-after(wait):
	case <-ctx.Done():
	}
	for other := range waits {
		waits[other] = max(waits[other]-wait, 0)
	}
	return ctx.Err()
}

// fetchFrom asks an address for the rest of a file, and checks the whole.
func (c Catalog) fetchFrom(ctx context.Context, f File, a *address, part *partial) (string, error) {
	had := part.size()
	err := c.attempt(ctx, f, a.url, part)
	if a.fruitless++; part.size() > max(had, part.most) {
		a.fruitless, a.answered, part.most = 0, true, part.size()
	}
	if err != nil {
		return "", err
	}
	sum, err := c.check(ctx, f, part.path)
	if err == nil || ctx.Err() != nil { // if cancelled it is whole, and only unchecked
		return sum, err
	}
	part.discard()
	if _, whole := errors.AsType[otherFile](err); whole || had == 0 || part.restarted {
		return "", refusal{err}
	}
	// The fault may lie in what was here before, from another host or an earlier run.
	part.restarted = true
	return "", fmt.Errorf("%w, so it starts afresh", err)
}
