package workspace

import (
	"crypto/subtle"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/golang/snappy"
	"golang.org/x/sync/errgroup"
)

const backupFolder = "backups"

// parallelWrites lets the file system commit many syncs as one.
const parallelWrites = 16

// backups holds a run's file contents, each under its hash.
type backups struct {
	disk   disk
	stored map[string]bool // known to be on disk
}

// save stores each content that load returns, durably.
func (b *backups) save(hashes []string, load func(hash string) ([]byte, error)) error {
	fresh := map[string]bool{}
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, hash := range hashes {
		if hash == "" || b.stored[hash] || fresh[hash] {
			continue
		}
		fresh[hash] = true
		group.Go(func() error {
			content, err := load(hash)
			if err != nil {
				return err
			}
			return b.disk.put(backupFolder+"/"+hash, seal(content))
		})
	}
	if err := group.Wait(); err != nil || len(fresh) == 0 {
		return err
	}
	b.disk.syncFolder(backupFolder)
	maps.Copy(b.stored, fresh)
	return nil
}

func (b *backups) load(hash string) ([]byte, error) {
	if hash == "" {
		return nil, nil
	}
	sealed, err := b.disk.ReadFile(backupFolder + "/" + hash)
	if err != nil {
		return nil, fmt.Errorf("a backup is missing or %w: %w", errDamaged, err)
	}
	return unseal(sealed, hash)
}

// dropAllBut removes the backups that are not needed.
func (b *backups) dropAllBut(needed []string) {
	slices.Sort(needed)
	files, _ := fs.ReadDir(b.disk.FS(), backupFolder)
	for _, file := range files {
		if _, found := slices.BinarySearch(needed, file.Name()); !found {
			_ = b.disk.remove(backupFolder + "/" + file.Name()) // costs only space
		}
	}
}

// seal compresses content and flips its bits, so that no search of the
// workspace finds a secret in a backup. It is not encryption.
func seal(content []byte) []byte { return flip(snappy.Encode(nil, content)) }

// unseal consumes sealed and checks the content against its hash.
func unseal(sealed []byte, hash string) ([]byte, error) {
	// The size is checked first, as a planted backup may claim any.
	if size, err := snappy.DecodedLen(flip(sealed)); err == nil && size <= 2*maxSavedSize {
		if content, err := snappy.Decode(nil, sealed); err == nil && hashOf(content) == hash {
			return content, nil
		}
	}
	return nil, fmt.Errorf("the backup %.12s is %w", hash, errDamaged)
}

func flip(data []byte) []byte {
	var ones [256]byte
	for i := range ones {
		ones[i] = 0xff
	}
	for rest := data; len(rest) > 0; {
		rest = rest[subtle.XORBytes(rest, rest, ones[:]):]
	}
	return data
}
