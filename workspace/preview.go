package workspace

import "strings"

// Preview returns the diff that a Write would make, with secrets masked.
func (w *Workspace) Preview(change Change) string {
	from := "/dev/null"
	if change.Base != nil {
		from = quoteName("a/" + change.Path)
	}
	header := []string{"--- " + from, "+++ " + quoteName("b/"+change.Path), ""}
	return strings.Join(header, "\n") + w.unified([]byte(change.Before()), []byte(change.Text))
}
