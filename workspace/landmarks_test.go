//go:build unix

package workspace

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAWalkFindsSecretsWhereverTheyLie(t *testing.T) {
	p := newProject(t, ".gitignore", ".env\nprivate/\n", "private/a/prod.env", "TOKEN=ignored-1", "z/a/b/.env", "TOKEN=far-below-1")
	for i := range farFolders + 1 {
		noError(t, os.Mkdir(p.abs(fmt.Sprint("d", i)), 0o755))
	}
	wantMasked(p, "ignored-1")
	_, err := p.Walk(t.Context())
	noError(t, err)
	wantMasked(p, "ignored-1", "far-below-1")

	// The index is rebuilt whenever this differs between commands.
	walked := p.Secrets().Fingerprint()
	if p.RefreshSecrets(); p.Secrets().Fingerprint() != walked {
		t.Error("a refresh changed the secrets")
	}
	p.save("web/.env", "TOKEN=added-later-1")
	p.RefreshSecrets()
	wantMasked(p, "far-below-1", "added-later-1")

	p = projectAt(t, p.root)
	noError(t, p.start().Track(t.Context(), func() error { wantMasked(p, "far-below-1"); return nil }))
}

func TestSecretsThatAppearDuringARunAreMasked(t *testing.T) {
	p := newProject(t, "a", "a\n")
	tx := p.start()
	noError(t, tx.Track(t.Context(), p.shell("echo TOKEN=generated-1 >.env; echo generated-1 >>a")))
	if diff := wantFiles(t, tx, ".env", "a"); strings.Contains(diff.Text, "generated-1") {
		t.Errorf("got %s", diff.Text)
	}
	p.save("web/.env", "TOKEN=by-the-user-1")
	noError(t, tx.TrackCheck(t.Context(), func() error { wantMasked(p, "by-the-user-1"); return nil }))
}

func wantMasked(p project, values ...string) {
	p.t.Helper()
	for _, value := range values {
		if p.Secrets().Mask(value) == value {
			p.t.Errorf("%s is not masked", value)
		}
	}
}
