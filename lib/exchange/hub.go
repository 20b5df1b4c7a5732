package exchange

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gomlx/go-huggingface/hub"
	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/report"
)

var hubName, commitName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`), regexp.MustCompile(`^[0-9a-f]{40}$`)

// isHubName takes OWNER/MODEL for a mistyped path if there is a folder called OWNER.
func isHubName(name string) bool { return hubName.MatchString(name) && !exists(filepath.Dir(name)) }

// download returns the model's folder in the cache that Python's libraries also use. One that is there needs no network.
func download(ctx context.Context, name string, display report.Display) (dir string, err error) {
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Dir(hub.DefaultCacheDir()))
	cache := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub"))
	folder := filepath.Join(cache, "models--"+strings.Replace(name, "/", "--", 1))
	if commit, _ := os.ReadFile(filepath.Join(folder, "refs", "main")); commitName.Match(commit) {
		dir = filepath.Join(folder, "snapshots", string(commit))
		if _, err := marianFilesOf(func(file string) bool { return exists(dir, file) }); err == nil {
			return dir, nil
		}
	}
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return "", fmt.Errorf("%s is no folder and is not in %s; unset HF_HUB_OFFLINE to download it", name, cache)
	}

	token, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // most have none
	repo := hub.New(name).WithCacheDir(cache).WithAuth(cmp.Or(os.Getenv("HF_TOKEN"), strings.TrimSpace(string(token))))
	repo.WithProgressBar(false) // which would write to stdout
	if err = wait(ctx, func() error { return repo.DownloadInfo(true) }, func() {}); err == nil && !commitName.MatchString(repo.Info().CommitHash) {
		err = errors.New("the answer names no commit")
	}
	if err != nil {
		_, _ = os.Remove(filepath.Join(folder, "info")), os.Remove(folder) // only if they are empty
		return "", unavailable(name, err)
	}
	commit := repo.Info().CommitHash
	if dir = filepath.Join(folder, "snapshots", commit); !repo.HasFile(configFile) {
		return "", fmt.Errorf("%s has no %s: %w", name, configFile, errArchitecture)
	}
	if err := fetch(ctx, repo, display, configFile); err != nil {
		return "", err
	}
	if _, err := readConfig(dir); err != nil { // before the weights of another architecture are fetched
		return "", err
	}
	files, err := marianFilesOf(repo.HasFile)
	if err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	files = append(files, slices.DeleteFunc([]string{generationFile, readmeFile}, func(file string) bool { return !repo.HasFile(file) })...)
	if err := cmp.Or(fetch(ctx, repo, display, files...), os.MkdirAll(filepath.Join(folder, "refs"), 0o755)); err != nil {
		return "", err
	}
	return dir, renameio.WriteFile(filepath.Join(folder, "refs", "main"), []byte(commit), 0o644)
}

// fetch downloads some files, and checks those whose SHA-256 the Hub gives.
func fetch(ctx context.Context, repo *hub.Repo, display report.Display, files ...string) error {
	folder, err := repo.CacheDir()
	if err != nil {
		return err
	}
	total, sums := int64(0), map[string]string{}
	for _, f := range repo.Info().Siblings {
		if slices.Contains(files, f.Name) {
			if total += f.Size; f.LFS != nil {
				sums[f.Name] = f.LFS.SHA256
			}
		}
	}
	bar, before := display.Progress("Downloading "+repo.ID+", in MB", int(1+total>>20)), sizeOf(filepath.Join(folder, "blobs"))
	defer bar.Close("")
	var paths []string
	err = wait(ctx, func() (err error) { paths, err = repo.DownloadFilesCtx(ctx, files...); return err },
		func() { bar.Update(int(max(0, sizeOf(filepath.Join(folder, "blobs"))-before)>>20), 0) })
	if err != nil {
		return unavailable(repo.ID, err)
	}
	for i, path := range paths {
		if hash, want := sha256.New(), sums[files[i]]; want != "" && (copyFrom(hash, path) != nil || fmt.Sprintf("%x", hash.Sum(nil)) != want) {
			blob, _ := filepath.EvalSymlinks(path)
			_, _ = os.Remove(blob), os.Remove(path)
			return fmt.Errorf("%s of %s arrived damaged; run this again to download it afresh", files[i], repo.ID)
		}
	}
	return nil
}

// wait calls tick now and then while some work goes on, and does not wait for it once ctx is cancelled.
func wait(ctx context.Context, work func() error, tick func()) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for ticks := time.Tick(200 * time.Millisecond); ; tick() {
		select {
		case err := <-done:
			return cmp.Or(ctx.Err(), err)
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}

func sizeOf(dir string) (bytes int64) {
	entries, _ := os.ReadDir(dir) // it may not be there yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// unavailable keeps the innermost cause, on one short line: a proxy may answer with a whole page.
func unavailable(name string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%s is no folder, and could not be had from the Hugging Face Hub (%.120s); check the name, HF_ENDPOINT and HF_TOKEN, "+
		"or download it elsewhere and give its folder", name, strings.Join(strings.Fields(err.Error()), " "))
}
