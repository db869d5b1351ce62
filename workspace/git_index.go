package workspace

import (
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
)

// readTracked returns the sorted paths in git's index. Ignore rules do not
// apply to them, and many projects track a file that their rules would hide.
func readTracked(gitDir, objectFormat string) []string {
	hashSize := 20
	if objectFormat == "sha256" {
		hashSize = 32
	}
	paths, extensions := parseGitIndex(readGitFile(filepath.Join(gitDir, "index")), hashSize)
	// A split index keeps most entries in a second file, named by its "link" extension.
	for len(extensions) >= 8+hashSize {
		if strings.HasPrefix(extensions, "link") {
			name := "sharedindex." + hex.EncodeToString([]byte(extensions[8:8+hashSize]))
			shared, _ := parseGitIndex(readGitFile(filepath.Join(gitDir, name)), hashSize)
			paths = append(paths, shared...)
			slices.Sort(paths)
			break
		}
		size := int(binary.BigEndian.Uint32([]byte(extensions[4:8])))
		extensions = extensions[min(8+size, len(extensions)):]
	}
	return paths
}

// parseGitIndex reads versions 2 to 4, as far as the data makes sense.
func parseGitIndex(data string, hashSize int) (paths []string, extensions string) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x40
	if len(data) < headerSize || !strings.HasPrefix(data, "DIRC") {
		return nil, ""
	}
	compressed, count := data[7] == 4, int(binary.BigEndian.Uint32([]byte(data[8:headerSize])))
	data = data[headerSize:]
	paths = make([]string, 0, min(count, len(data)/statSize))
	previous := ""
	for range count {
		at := statSize + hashSize + 2
		if at < len(data) && data[at-2]&extendedFlag != 0 {
			at += 2
		}
		kept := 0
		if compressed { // the entry says how much to drop from the end of the previous path
			drop := -1
			for more := true; more && at < len(data) && drop <= len(previous); at++ {
				drop, more = (drop+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
			}
			kept = len(previous) - drop
		}
		if at >= len(data) || kept < 0 {
			return paths, ""
		}
		name, _, _ := strings.Cut(data[at:], "\x00")
		previous = previous[:kept] + name
		paths = append(paths, previous)
		if at += len(name) + 1; !compressed {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	return paths, data
}
