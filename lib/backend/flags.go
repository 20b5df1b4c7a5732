package backend

import (
	"bytes"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// autotuningFlags turn XLA's search for the fastest kernels off, or on with its findings kept in a folder. For the big
// model it nearly doubles the time of compiling and saves about 1% of a step, so only long runs gain.
func autotuningFlags(cache string) []string {
	if cache == "" || strings.ContainsAny(cache, `"\`) || os.MkdirAll(cache, 0o755) != nil {
		return []string{"xla_gpu_autotune_level=0", "xla_gpu_enable_triton_gemm=false"}
	}
	return []string{`xla_gpu_per_fusion_autotune_cache_dir="` + cache + `"`}
}

// addFlags adds to $XLA_FLAGS each flag that the user has not set and that the plugin knows. Flags come and go between
// versions, and an unknown one aborts the process. A known one's name is a C string in the plugin's file.
func addFlags(plugin string, flags ...string) {
	file, err := os.Open(plugin)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return
	}
	code, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return
	}
	defer func() { _ = unix.Munmap(code) }()
	for _, flag := range flags {
		set := os.Getenv("XLA_FLAGS")
		if name, _, _ := strings.Cut(flag, "="); !strings.Contains(set, name) && bytes.Contains(code, []byte("\x00"+name+"\x00")) {
			_ = os.Setenv("XLA_FLAGS", strings.TrimSpace(set+" --"+flag)) // fails only on a malformed name
		}
	}
}
