package proc

import (
	"path/filepath"
	"slices"
	"strings"
)

// destroys returns why one program with these arguments is destructive, or nothing.
func (r reader) destroys(name string, args []string) string {
	options, operands := splitOptions(args)
	switch name {
	case "sudo", "sudoedit", "su", "doas", "pkexec", "run0":
		return name + " takes another user's rights"
	case "shutdown", "reboot", "halt", "poweroff":
		return name + " stops the machine"
	case "mkfs", "mke2fs", "mkswap", "wipefs", "fdisk", "sfdisk", "parted", "blkdiscard":
		return name + " erases a disk"
	case "dd":
		if slices.ContainsFunc(args, func(arg string) bool { return diskTarget().MatchString(arg) }) {
			return "dd overwrites a disk"
		}
	case "rm":
		if hasFlag(options, "rR") || slices.Contains(options, "--recursive") {
			return r.precious("rm deletes", operands)
		}
	case "chmod", "chown", "chgrp":
		outside := slices.DeleteFunc(operands, func(word string) bool { return within(r.path(word), r.root) })
		if hasFlag(options, "R") || slices.Contains(options, "--recursive") {
			return r.precious(name+" changes all of", outside)
		}
	case "find":
		return r.find(args)
	case "git":
		return destructiveGit(unwrap(args, "Cc"))
	}
	if strings.HasPrefix(name, "mkfs.") {
		return name + " erases a disk"
	}
	return ""
}

var diskTarget = lazyPattern(`^of=/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper/)`)

// precious names the first word that stands for all of something irreplaceable.
func (r reader) precious(act string, words []string) string {
	for _, word := range words {
		path := r.path(word)
		if slices.Contains([]string{"*", "**", ".*", "{*,.*}", "{.*,*}", ".[!.]*"}, filepath.Base(path)) {
			path = filepath.Dir(path)
		}
		switch {
		case strings.Contains(path, unknown):
		case path == r.root:
			return act + " the whole workspace"
		case path == filepath.Clean(r.home):
			return act + " the home folder"
		case within(r.root, path), within(r.home, path), path == filepath.Join(r.root, ".git"), path == filepath.Join(r.root, ".darn"),
			slices.Contains([]string{"/bin", "/boot", "/etc", "/home", "/lib", "/opt", "/usr", "/var", "/Users"}, path):
			return act + " " + path
		}
	}
	return ""
}

// find is destructive when it deletes with no test that narrows what it finds.
func (r reader) find(args []string) string {
	starts := args
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" }); i >= 0 {
		starts = args[:i]
	}
	expression := args[len(starts):]
	narrowed := false
	for i, arg := range expression {
		switch {
		case arg == "-exec" || arg == "-execdir":
			run := expression[i+1:]
			if len(run) == 0 || filepath.Base(run[0]) != "rm" {
				return r.subshell().command(run, "")
			}
			fallthrough
		case arg == "-delete":
			if narrowed {
				return ""
			} else if len(starts) == 0 {
				starts = []string{"."}
			}
			return r.precious("find deletes", starts)
		case strings.HasPrefix(arg, "-") && !slices.Contains([]string{"-type", "-depth", "-mindepth", "-maxdepth", "-xdev", "-print"}, arg):
			narrowed = true
		}
	}
	return ""
}

// destructiveGit takes the subcommand and its arguments.
func destructiveGit(args []string) string {
	if len(args) == 0 {
		return ""
	}
	options, operands := splitOptions(args[1:])
	has := func(short, long string) bool { return hasFlag(options, short) || slices.Contains(options, long) }
	everything := slices.ContainsFunc(operands, func(word string) bool { return slices.Contains([]string{".", "./", "*", ":/"}, word) })
	discards := false
	switch args[0] {
	case "reset":
		discards = has("", "--hard")
	case "clean":
		discards = !has("n", "--dry-run")
	case "checkout", "switch":
		discards = everything || has("f", "--force") || has("", "--discard-changes")
	case "restore":
		discards = everything && (!has("S", "--staged") || has("W", "--worktree"))
	case "stash":
		discards = len(operands) > 0 && (operands[0] == "drop" || operands[0] == "clear")
	case "push":
		if has("f", "--force") || has("", "--mirror") || slices.ContainsFunc(operands, func(ref string) bool { return strings.HasPrefix(ref, "+") }) {
			return "a forced git push overwrites history"
		}
	}
	if discards {
		return "git " + strings.Join(args, " ") + " discards uncommitted work"
	}
	return ""
}

func splitOptions(args []string) (options, operands []string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			return options, append(operands, args[i+1:]...)
		case len(arg) > 1 && arg[0] == '-':
			options = append(options, arg)
		default:
			operands = append(operands, arg)
		}
	}
	return options, operands
}

// hasFlag reports whether any of the letters is among the short options.
func hasFlag(options []string, letters string) bool {
	return slices.ContainsFunc(options, func(option string) bool {
		return strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.ContainsAny(option, letters)
	})
}
