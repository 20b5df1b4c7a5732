package exchange_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
)

const hubModel = "Helsinki-NLP/opus-mt-fi-en"

// A hub serves hubModel to those who have the token "secret", and like the real one redirects to the files' contents.
type hub struct {
	sync.Mutex
	files    map[string][]byte
	garbled  string // a file that is sent with one byte changed
	requests []string
}

func newHub(t *testing.T) *hub {
	h := &hub{files: map[string][]byte{"README.md": []byte("---\ntags:\n- translation\nlicense: cc-by-4.0\n---\n\n### opus-mt\n")}}
	for _, entry := range must(os.ReadDir(fixture)) {
		h.files[entry.Name()] = read(fixture, entry.Name())
	}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL, "HF_HOME": t.TempDir(), "HF_TOKEN": "secret", "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN_PATH": ""} {
		t.Setenv(name, value)
	}
	return h
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Lock()
	defer h.Unlock()
	name, commit := path.Base(r.URL.Path), strings.Repeat("a1", 20)
	sum := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256(h.files[name])) }
	switch h.requests = append(h.requests, name); {
	case r.Header.Get("Authorization") != "Bearer secret":
		http.Error(w, "<html>\n"+strings.Repeat("no entry ", 100), http.StatusForbidden)
	case r.URL.Path == "/api/models/"+hubModel+"/revision/main":
		var siblings []any
		for name, file := range h.files {
			siblings = append(siblings, map[string]any{"rfilename": name, "size": len(file), "lfs": map[string]string{"sha256": sum(name)}})
		}
		must(0, json.NewEncoder(w).Encode(map[string]any{"sha": commit, "siblings": siblings}))
	case r.URL.Path == "/"+hubModel+"/resolve/"+commit+"/"+name:
		http.Redirect(w, r, "/contents/"+name, http.StatusFound)
	case r.URL.Path == "/contents/"+name:
		file := slices.Clone(h.files[name])
		if w.Header().Set("ETag", `"`+sum(name)+`"`); name == h.garbled {
			file[len(file)-1]++
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file))
	default:
		http.NotFound(w, r)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || len(err.Error()) > 500 {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestAModelIsDownloadedOnce(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_TOKEN", "")
	write(os.Getenv("HF_HOME"), "token", []byte("secret\n"))
	source := must(exchange.Find(t.Context(), hubModel, report.Display{}))
	if must(source.Hash()) != must(must(exchange.Find(t.Context(), fixture, report.Display{})).Hash()) || slices.Contains(h.requests, "pytorch_model.bin") {
		t.Errorf("other files were fetched: %q", h.requests)
	}
	if card := must(source.Card()); card.Parent != hubModel || card.Licence != "cc-by-4.0" {
		t.Errorf("got %+v", card)
	}
	h.requests = nil
	t.Setenv("HF_HUB_CACHE", filepath.Join(os.Getenv("HF_HOME"), "hub"))
	t.Setenv("HF_HOME", t.TempDir())
	if must(open(t, hubModel)); h.requests != nil {
		t.Errorf("a cached model made requests: %q", h.requests)
	}
}

func TestWhatCannotBeDownloaded(t *testing.T) {
	h := newHub(t)
	fails := func(name, want string) {
		t.Helper()
		_, err := open(t, name)
		wantError(t, err, want)
	}
	fails("testdata/mistyped", "holds no model")
	t.Setenv("HF_HUB_OFFLINE", "1")
	if fails(hubModel, "unset HF_HUB_OFFLINE"); h.requests != nil {
		t.Errorf("a path, or a name when offline, made requests: %q", h.requests)
	}
	t.Setenv("HF_HUB_OFFLINE", "")
	fails("nobody/nothing", "404")
	t.Setenv("HF_TOKEN", "wrong")
	fails(hubModel, "403")
	t.Setenv("HF_TOKEN", "secret")

	h.garbled = "pytorch_model.bin"
	delete(h.files, "model.safetensors")
	fails(hubModel, "arrived damaged")
	h.garbled = ""
	must(open(t, hubModel))

	t.Setenv("HF_HOME", t.TempDir())
	h.files["config.json"], h.requests = []byte(`{"model_type": "m2m_100"}`), nil
	if fails(hubModel, "only Marian models"); slices.Contains(h.requests, "pytorch_model.bin") {
		t.Error("the weights of another architecture were fetched")
	}
}

func TestAnInterruptedDownloadEndsThoughTheHubIsSilent(t *testing.T) {
	newHub(t)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel(); <-release }))
	t.Setenv("HF_ENDPOINT", server.URL)
	if _, err := exchange.Find(ctx, hubModel, report.Display{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(0, os.RemoveAll(os.Getenv("HF_HOME"))) // so that the abandoned request leaves nothing
	close(release)
	server.Close()
}

func TestOpusMTIsPlannedWithoutTheHubAndCheckedWhenItComes(t *testing.T) {
	h := newHub(t)
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	lab := experiment.NewLab(t.Context(), must(recipe.LoadScale("laptop")), 1, report.Display{})
	method := experiment.NewColdStart(experiment.OpusMT("fi", "en"), experiment.Pairs("et", "en").Sample(0.25))
	if must(lab.Plan(method)); h.requests != nil {
		t.Errorf("a plan made requests: %q", h.requests)
	}
	child, baseline := must(lab.Recipe(method.Children[0])), must(lab.Recipe(method.Baseline))
	if o := child.Optimizer; o.Name != "adam" || o.Peak(child.Model.Width) > 3e-4 || o.Warmup > child.MaxSteps/5 || child.CopiedTargets != 0 {
		t.Errorf("the child's recipe is not gentle: %+v", child.Recipe)
	}
	if own := must(lab.Recipe(experiment.NewMethod(experiment.Pairs("fi", "en"), method.Baseline.Corpus, 0).Baseline)); fmt.Sprint(baseline.Recipe) != fmt.Sprint(own.Recipe) {
		t.Errorf("the baseline has the recipe %+v, and not a user's", baseline.Recipe)
	}
	wantError(t, lab.Resolve(method.Parent), "usual size")
}
