package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// venvMarker stands beside the folders of a Python environment.
const venvMarker = "pyvenv.cfg"

// isDisposableFolder reports whether a tool can make a folder again. A name
// such as build or vendor also holds source, so it needs a second sign.
func isDisposableFolder(name string, secondSign bool, siblings []Entry) bool {
	if holdsDependencies(name) || strings.HasSuffix(name, ".egg-info") || name == ".hypothesis" || name == ".nyc_output" {
		return true
	}
	var buildFiles []string
	if belongsToVirtualEnv(name) {
		buildFiles = []string{venvMarker}
	}
	switch name {
	case "target":
		buildFiles = []string{"Cargo.toml", "pom.xml", "build.sbt"}
	case "build":
		buildFiles = []string{"build.gradle", "build.gradle.kts"}
	case "bin", "obj":
		buildFiles = append(buildFiles, ".csproj", ".fsproj")
	}
	return secondSign && holdsBuildOutput(name) || slices.ContainsFunc(buildFiles, func(suffix string) bool {
		return slices.ContainsFunc(siblings, func(e Entry) bool { return strings.HasSuffix(e.Path, suffix) })
	})
}

// isWatched leaves out .git and .darn, special files, and the scratch files of
// compilers and editors.
func isWatched(e Entry) bool {
	name := path.Base(e.Path)
	if e.Mode&fs.ModeType&^(fs.ModeDir|fs.ModeSymlink) != 0 || !isOrdinary(name) || name == venvMarker {
		return false
	}
	switch path.Ext(name) {
	case ".pyc", ".o", ".class", ".tsbuildinfo":
		return e.Mode.IsDir()
	case ".swp", ".swo", ".coverage", ".eslintcache", ".DS_Store":
		return e.Mode.IsDir() || name[0] != '.'
	}
	return true
}

// holdsDependencies reports whether a folder's name alone shows that a tool
// filled it. Names that also hold source, such as build and env, do not.
func holdsDependencies(name string) bool {
	switch name {
	case "node_modules", "bower_components", "__pycache__", "__pypackages__", "site-packages", ".tox", ".nox", ".eggs",
		".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle", ".next", ".nuxt", ".svelte-kit",
		".terraform", ".dart_tool", ".pnpm-store", ".hg", ".svn", ".jj":
		return true
	}
	return false
}

// marksDependencies reports whether an entry shows its folder to be a conda
// environment or a cache, such as Cargo's target, whatever that is called.
func marksDependencies(name string) bool {
	return name == "conda-meta/" || name == "CACHEDIR.TAG"
}

// belongsToVirtualEnv tells a Python environment's entries from the source
// that "python -m venv ." leaves them among.
func belongsToVirtualEnv(name string) bool {
	return slices.Contains([]string{venvMarker, "bin", "etc", "include", "lib", "lib64", "man", "share", "Include", "Lib", "Scripts"}, name)
}

// holdsBuildOutput reports whether a folder that git ignores can be made again.
func holdsBuildOutput(name string) bool {
	return strings.HasPrefix(name, "cmake-build-") || slices.Contains([]string{
		"build", "_build", ".build", "dist", "target", "obj", "vendor", "deps", "Pods", "DerivedData",
		".venv", "venv", ".cache", ".parcel-cache", ".turbo", ".angular", ".stack-work", "zig-cache", ".zig-cache",
	}, name)
}
