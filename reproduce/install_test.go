package reproduce

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

func TestShippedBinariesRunFromAnyFolder(t *testing.T) {
	needMake(t)
	bin, dist, unpacked := t.TempDir(), filepath.Join(t.TempDir(), "with space"), t.TempDir()
	// The Makefile must choose the toolchain and SIMD itself, whatever the user's settings.
	env := []string{"MAKEFLAGS=", "GOTOOLCHAIN=local", "GOEXPERIMENT=", "GOBIN=" + bin}
	must(t, command(t, "..", env, "make", "install", "dist", "DIST="+dist))
	name := "heirloom-" + runtime.GOOS + "-" + runtime.GOARCH
	must(t, command(t, unpacked, nil, "tar", "-xzf", filepath.Join(dist, name+".tar.gz")))
	for _, file := range []string{"LICENSE", "README.md"} {
		_, err := os.Stat(filepath.Join(unpacked, name, file))
		must(t, err)
	}

	store := []string{"HEIRLOOM_HOME=" + t.TempDir()} // shared, so that only the first trains
	for _, heirloom := range []string{filepath.Join(unpacked, name, "heirloom"), filepath.Join(bin, "heirloom")} {
		info, err := buildinfo.ReadFile(heirloom)
		must(t, err)
		if !slices.Contains(info.Settings, debug.BuildSetting{Key: "GOEXPERIMENT", Value: "simd"}) {
			t.Errorf("%s was built without SIMD: %v", heirloom, info.Settings)
		}
		dir := t.TempDir()
		must(t, command(t, dir, store, heirloom, "reproduce", "quickstart", "--scale", "smoke", "--out", "."))
		if tables(t, dir)["quickstart.csv"] == "" {
			t.Errorf("%s wrote no quickstart.csv", heirloom)
		}
	}
}
