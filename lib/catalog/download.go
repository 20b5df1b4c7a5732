package catalog

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// stallTimeout ends a download on which nothing has arrived for this long.
const stallTimeout = 30 * time.Second

// download returns the first limit bytes at an address. The caller checks them.
func download(ctx context.Context, address string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return io.ReadAll(io.TeeReader(io.LimitReader(response.Body, limit), postpone{stall}))
}

// postpone restarts a timer at every write.
type postpone struct{ *time.Timer }

func (p postpone) Write(data []byte) (int, error) {
	p.Reset(stallTimeout)
	return len(data), nil
}
