// Package code identifies a function by its source: a hash of its tokens, and of those of every declaration that it
// reaches. Comments, layout, the order of declarations and the package's name change nothing, so a notebook's cell
// has the hash of its headless copy, on every machine.
//
// index.go finds source, declarations.go parses it and reach.go follows it. function.go and types.go start from a
// running value. variables.go and changes.go tell which variables have values that the source does not show.
package code

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

// An Index finds the source of the running program. It is safe for concurrent use.
type Index struct {
	mu         sync.Mutex
	library    fs.FS
	module     *modfile.File
	built      []*debug.Module  // what the program was compiled with
	root       string           // where the library's module was compiled
	unfollowed []string         // see NewIndex
	embedded   map[string]fs.FS // by their folder in the module
	packages   map[string]*pkg  // by folder
	running    map[string]*pkg  // those that a function or a method was found in, by import path
	hashes     map[any]*reach   // by where each started
}

// NewIndex returns an index of this module, whose go.mod and packages are in library. Code that is elsewhere is read
// from the disk. The unfollowed folders and files cannot change a result, and enter no hash.
func NewIndex(library fs.FS, unfollowed ...string) *Index {
	text, _ := fs.ReadFile(library, "go.mod")
	module, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil || module.Module == nil {
		panic(fmt.Sprint("the library's source has no sound go.mod: ", err)) // it is embedded, so this is a fault of the build
	}
	_, self, _, _ := runtime.Caller(0)
	build, _ := debug.ReadBuildInfo()
	return &Index{library: library, module: module, built: cmp.Or(build, new(debug.BuildInfo)).Deps, root: strings.TrimSuffix(self, "lib/stage/code/index.go"), unfollowed: unfollowed,
		embedded: map[string]fs.FS{}, packages: map[string]*pkg{}, running: map[string]*pkg{}, hashes: map[any]*reach{}}
}

// Embed adds users' packages below one of the module's folders, for a program that runs without a checkout.
func (x *Index) Embed(folder string, files fs.FS) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.embedded[folder] = files
}

func (x *Index) follows(name string) bool {
	return !slices.ContainsFunc(x.unfollowed, func(skipped string) bool { return name == skipped || strings.HasPrefix(name, skipped+"/") })
}

func (x *Index) load(folder string, read func() (*pkg, error)) (p *pkg, err error) {
	if p = x.packages[folder]; p == nil {
		if p, err = read(); err == nil {
			x.packages[folder] = p
		}
	}
	return p, err
}

// libraryPackage returns the package in one of the module's folders.
func (x *Index) libraryPackage(folder string) (*pkg, error) {
	return x.load(folder, func() (*pkg, error) {
		p := &pkg{name: folder, library: true}
		if !x.follows(folder) {
			return p, nil
		}
		files, err := fs.Sub(x.library, folder)
		if err == nil {
			err = p.parse(files, false, func(file string) bool { return x.follows(path.Join(folder, file)) })
		}
		return p, err
	})
}

// packageOf returns the package of a file, by the path under which it was compiled.
func (x *Index) packageOf(file string) (*pkg, error) {
	isTest := strings.HasSuffix(file, "_test.go")
	if name, inModule := strings.CutPrefix(file, x.root); inModule && !isTest {
		if _, err := fs.Stat(x.library, name); err == nil {
			return x.libraryPackage(path.Dir(name))
		}
		for folder, files := range x.embedded {
			if below, ok := strings.CutPrefix(path.Dir(name), folder+"/"); ok {
				return x.load(path.Dir(name), func() (*pkg, error) {
					files, _ := fs.Sub(files, below) // a valid path
					p := new(pkg)
					return p, p.parse(files, false, nil)
				})
			}
		}
	}
	return x.onDisk(path.Dir(file), "", isTest)
}

// onDisk returns a user's package. One that is only imported has its import path as its name.
func (x *Index) onDisk(dir, name string, withTests bool) (*pkg, error) {
	return x.load(fmt.Sprint(dir, name, withTests), func() (*pkg, error) {
		p := &pkg{name: name, dir: dir}
		err := errors.New("that is not a full path") // and would name other source in another working folder
		if filepath.IsAbs(dir) {
			err = p.parse(os.DirFS(dir), withTests, nil)
		}
		if err != nil {
			return nil, fmt.Errorf("a key follows a function's source, which cannot be read in %s (%w); run the program where it was built, without -trimpath", dir, err)
		}
		return p, p.checkCompiled()
	})
}

var started = time.Now()

// checkCompiled refuses source that was edited after the program was built, as its key would name other code than runs.
func (p *pkg) checkCompiled() error {
	program, _ := os.Executable()
	built := started // go run and go test compare them first, and may then run an old file
	if !strings.Contains(program, "go-build") {
		info, err := os.Stat(program)
		if err != nil {
			return err
		}
		built = slices.MinFunc([]time.Time{started, info.ModTime()}, time.Time.Compare) // it may have been built again since
	}
	for name := range p.files {
		if info, err := os.Stat(filepath.Join(p.dir, name)); err != nil || info.ModTime().After(built) {
			return fmt.Errorf("%s has changed since this program was built; build it again", filepath.Join(p.dir, name))
		}
	}
	return nil
}

// imported returns the package that from imports if its source is followed, and else what identifies its version.
func (x *Index) imported(from *pkg, importPath string) (p *pkg, version string, err error) {
	within := func(module string) bool { return importPath == module || strings.HasPrefix(importPath, module+"/") }
	if own := x.module.Module.Mod.Path; within(own) && (from.dir == "" || within(own+"/lib") || within(own+"/data")) {
		p, err = x.libraryPackage(strings.TrimPrefix(importPath, own+"/"))
		return p, "", err
	}
	for dir := from.dir; dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && within(modfile.ModulePath(text)) {
			p, err = x.onDisk(filepath.Join(dir, strings.TrimPrefix(importPath, modfile.ModulePath(text))), importPath, false)
			return p, "", err
		}
	}
	version, err = x.version(importPath, within)
	return nil, version, err
}

// version identifies the module that a package is within. The build's own list counts first, as a user's go.mod may
// ask for a later version than the library's.
func (x *Index) version(importPath string, within func(module string) bool) (string, error) {
	modules := slices.Clone(x.built)
	for _, required := range x.module.Require {
		modules = append(modules, &debug.Module{Path: required.Mod.Path, Version: required.Mod.Version})
	}
	modules = slices.DeleteFunc(modules, func(m *debug.Module) bool { return !within(m.Path) })
	if len(modules) > 0 {
		module := slices.MaxFunc(modules, func(a, b *debug.Module) int { return len(a.Path) - len(b.Path) })
		if module.Replace == nil && semver.IsValid(module.Version) {
			return module.Version, nil
		} else if module.Replace != nil && semver.IsValid(module.Replace.Version) {
			return module.Replace.Path + " " + module.Replace.Version, nil
		}
	} else if first, _, _ := strings.Cut(importPath, "/"); !strings.Contains(first, ".") && importPath != "C" {
		return "", nil // the standard library, whose results stay the same
	}
	return "", errors.New("a key cannot follow " + importPath + ", which has no published version; copy what you use of it into a cell")
}
