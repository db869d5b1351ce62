package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"darn/index"
	"darn/internal/ui"
	"darn/workspace"
)

func (a *app) indexCommand() *cobra.Command {
	var rebuild, listSkipped bool
	cmd := &cobra.Command{
		Use:   "index",
		Short: "Update the index of the workspace",
		Long:  "Update the symbol map and the search index. Searches and tasks do this by themselves.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			started := time.Now()
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			x, err := a.updateIndex(cmd.Context(), ws, rebuild)
			if err != nil {
				return err
			}
			defer x.Close()
			return a.printIndex(x, time.Since(started), listSkipped)
		},
	}
	cmd.Flags().BoolVar(&rebuild, "reindex", false, "build the index anew")
	cmd.Flags().BoolVar(&listSkipped, "skipped", false, "list the files left out, and why")
	return cmd
}

// updateIndex opens the index, with a progress bar if that takes long.
func (a *app) updateIndex(ctx context.Context, ws *workspace.Workspace, rebuild bool) (*index.Index, error) {
	return index.Open(ctx, ws, index.Options{
		Rebuild:  rebuild,
		Progress: func(done, total int) { a.ui.Progress("Indexing", done, total) },
	})
}

func (a *app) printIndex(x *index.Index, took time.Duration, listSkipped bool) error {
	update, skipped, unparsed := x.Update(), x.Skipped(), x.Unparsed()
	if x.Temporary() {
		a.ui.Warn("the index was not saved: another darn is still updating it, or neither the workspace nor the cache folder is writable")
	}
	if a.json {
		return a.ui.JSON(map[string]any{
			"files": len(x.Files()), "symbols": x.Totals().Symbols,
			"changed": update.Changed, "removed": update.Removed,
			"skipped": skipped, "unparsed": unparsed,
		})
	}
	for _, file := range unparsed {
		a.ui.Warn("%s is indexed as plain text: %s", file.Path, file.Reason)
	}
	work := "up to date"
	if update != (index.Update{}) {
		work = fmt.Sprintf("%d changed, %d removed", update.Changed, update.Removed)
	}
	a.ui.Printf("Indexed %s with %s (%s) in %s.\n", counted(len(x.Files()), "file"), counted(x.Totals().Symbols, "symbol"),
		work, took.Round(time.Millisecond))
	if listSkipped {
		for _, file := range skipped {
			a.ui.Printf("%s: %s\n", a.ui.OutStyle.Cyan(ui.Printable(file.Path)), file.Reason)
		}
	} else if len(skipped) > 0 {
		a.ui.Printf("Skipped %s, wholly or in part; `darn index --skipped` says why.\n", counted(len(skipped), "file"))
	}
	return nil
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
