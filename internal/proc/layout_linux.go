package proc

import (
	"cmp"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	blankName = "blank" // an empty file in the scratch folder, which stands in for hidden ones
	// maxTempFolders bounds the mounts for folders in /tmp that nothing names.
	maxTempFolders = 64
)

// layOut turns the view into one command's mounts. It looks at the host afresh
// each time, since repositories, keys and sockets come and go in a session.
func (s *sandbox) layOut(p program) (*jail, error) {
	v := s.view
	blank := filepath.Join(v.scratch, blankName)
	if !exists(blank) {
		if err := os.WriteFile(blank, nil, 0o444); err != nil {
			return nil, err
		}
	}
	mounts, err := sessionFolders(v, p)
	if err != nil {
		return nil, err
	}
	mounts = append(mounts, devices(p)...)
	writable := v.writable()
	for _, path := range writable {
		if slices.Equal(resolved(path), []string{path}) {
			mounts = append(mounts, mount{Kind: bindWritable, Path: path, Source: path})
		}
	}
	for _, path := range v.protected() {
		mounts = append(mounts, mount{Kind: cover, Path: path, Source: path})
	}
	for _, path := range slices.Sorted(maps.Keys(v.copies)) {
		// Git could not rewrite a covered config in a .git that the user has opened.
		if !slices.Contains(v.allowed, path) && !slices.Contains(v.allowed, strings.TrimSuffix(path, "/config")) {
			mounts = append(mounts, mount{Kind: cover, Path: path, Source: v.copies[path]})
		}
	}
	reachable := slices.Concat([]string{v.temp()}, v.allowed, v.places["socket"])
	own := append(slices.Clone(reachable), v.root)
	if s.policy.Network {
		reachable = own // the table then lists the session's own sockets too
	}
	sockets := slices.DeleteFunc(hostSockets(), func(path string) bool { return withinAny(path, reachable) })
	for _, path := range slices.Concat(v.hidden(), sockets, []string{v.scratch}) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			mounts = append(mounts, mount{Kind: emptyFolder, Path: path})
		} else if err == nil {
			mounts = append(mounts, mount{Kind: cover, Path: path, Source: blank})
		}
	}
	// Outer before inner; on the same path, the later and stricter one wins.
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return &jail{Mounts: mounts, Sockets: own, Landlock: s.landlock}, nil
}

// sessionFolders gives the session its own /tmp and the like, backed by the
// scratch folder, and shows the host's entries in them read-only.
func sessionFolders(v *view, p program) ([]mount, error) {
	var mounts []mount
	writable := v.writable()
	own := slices.Concat(v.places["temp"], v.places["overlay"], v.places["private"])
	named := namedPaths(v, p, own)
	for i, dir := range own {
		if withinAny(dir, writable) || dir == "/" {
			continue
		}
		backing := filepath.Join(v.scratch, "own"+strconv.Itoa(i))
		if err := os.Mkdir(backing, 0o700); err == nil {
			_ = os.Chmod(backing, 0o777|os.ModeSticky) // as /tmp is; the scratch folder keeps others out
		} else if !os.IsExist(err) {
			return nil, err
		}
		mounts = append(mounts, mount{Kind: bindWritable, Path: dir, Source: backing})
		if slices.Contains(v.places["private"], dir) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		if slices.Contains(v.places["temp"], dir) {
			entries = worthShowing(dir, entries, named)
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if path != v.scratch && !slices.Contains(own, path) && !slices.Contains(writable, path) {
				mounts = append(mounts, mount{Kind: bindReadOnly, Path: path, Source: path})
			}
		}
	}
	return mounts, nil
}

// namedPaths is a text that holds every path the command is known to need.
func namedPaths(v *view, p program, own []string) string {
	paths := slices.Concat(p.Args, p.Env, own, v.writable(), v.git)
	entries, _ := os.ReadDir(v.root)
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink {
			paths = append(paths, resolved(filepath.Join(v.root, entry.Name()))...)
		}
	}
	return strings.Join(paths, "\n") + "\n"
}

// worthShowing picks from a temporary folder what the command names, and the
// newest folders, where a virtual environment or a sibling project may be.
// Loose files and tools' per-user folders are left out: what an earlier run on
// the host left there would stand, read-only, in the way of the same run here.
func worthShowing(dir string, entries []os.DirEntry, named string) []os.DirEntry {
	perUser := strconv.Itoa(os.Geteuid())
	if account, err := user.Current(); err == nil {
		perUser = account.Username
	}
	var shown, folders []os.DirEntry
	changed := map[string]time.Time{}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case mentions(named, filepath.Join(dir, name)):
			shown = append(shown, entry)
		case !entry.IsDir(), name[0] == '.', strings.HasSuffix(name, "-"+perUser), strings.HasSuffix(name, "_"+perUser), exists(filepath.Join(dir, name, blankName)):
		default:
			if info, err := entry.Info(); err == nil {
				folders, changed[name] = append(folders, entry), info.ModTime()
			}
		}
	}
	slices.SortFunc(folders, func(a, b os.DirEntry) int { return changed[b.Name()].Compare(changed[a.Name()]) })
	return append(shown, folders[:min(len(folders), maxTempFolders)]...)
}

// mentions reports whether text, which ends in a line end, holds the whole path.
func mentions(text, path string) bool {
	for {
		_, rest, found := strings.Cut(text, path)
		if !found || strings.ContainsRune("/:;,'\" \t\n)&|<>", rune(rest[0])) {
			return found
		}
		text = rest
	}
}

// devices lays out a /dev with no disks and none of the user's terminals.
func devices(p program) []mount {
	proc := processes
	if p.OwnSandbox && os.Geteuid() != 0 {
		proc = writableProcesses // a user namespace's IDs are mapped by writing there
	}
	mounts := []mount{
		{Kind: proc, Path: "/proc"},
		{Kind: emptyFolder, Path: "/dev"},
		{Kind: terminals, Path: "/dev/pts"},
		{Kind: sharedMemory, Path: "/dev/shm"},
		{Kind: symlink, Path: "/dev/ptmx", Source: "pts/ptmx"},
		{Kind: symlink, Path: "/dev/fd", Source: "/proc/self/fd"},
		{Kind: symlink, Path: "/dev/stdin", Source: "fd/0"},
		{Kind: symlink, Path: "/dev/stdout", Source: "fd/1"},
		{Kind: symlink, Path: "/dev/stderr", Source: "fd/2"},
	}
	gpus, _ := filepath.Glob("/dev/nvidia*")
	for _, path := range append(gpus, "/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty") {
		mounts = append(mounts, mount{Kind: bindReadOnly, Path: path, Source: path})
	}
	return mounts
}

// hostSockets lists the host's named unix sockets, which a read-only mount
// does not keep a command from connecting to.
func hostSockets() []string {
	table, _ := os.ReadFile("/proc/net/unix")
	paths := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		if _, path, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); found {
			paths["/"+path] = true
		}
	}
	return slices.DeleteFunc(resolved(slices.Sorted(maps.Keys(paths))...), func(path string) bool { return !isSocket(path) })
}
