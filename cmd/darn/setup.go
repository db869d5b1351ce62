package main

import (
	"github.com/spf13/cobra"

	"darn/internal/setup"
)

func (a *app) setupCommand() *cobra.Command {
	var options setup.Options
	cmd := &cobra.Command{
		Use:   "setup [MODEL]",
		Short: "Install Ollama if need be, and get a model",
		Long: "Install Ollama if there is no model server, and get a model that suits this machine.\n" +
			"This is the only command that downloads anything.",
		Example: `  darn setup                                    a model that suits this machine's memory
  darn setup qwen3.5:9b                         from Ollama's library
  darn setup hf.co/OWNER/REPOSITORY:Q4_K_M      from Hugging Face, GGUF or safetensors
  darn setup ./model.gguf                       from a file or a folder, with no network`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				options.Source = args[0]
			}
			options.Confirm = func(question string) bool { return a.ui.Confirm(cmd.Context(), question) }
			options.Note = a.ui.Note
			options.Progress = func(label string, done, total int64) { a.ui.Progress(label+" (MB)", int(done/1e6), int(total/1e6)) }
			result, err := setup.Run(cmd.Context(), settings, options)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.ui.JSON(result)
			case options.IfNeeded && !result.New:
				return nil
			}
			a.ui.ClearStatus()
			a.ui.Printf("%s is ready (%s).\n", result.Model, result.Server)
			if result.Trial && options.Source == "" && settings.CoderModel == "" {
				a.ui.Warn("darn had to settle for this model, which is only good for a trial and will fail most real tasks; " +
					"run `darn setup` again where Ollama's library or Hugging Face can be reached, or bring a larger model with `darn setup FILE.gguf`")
			} else if result.Trial {
				a.ui.Warn("this model is only good for a trial, and will fail most real tasks")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Name, "name", "", "the `NAME` for a model from Hugging Face, a file or a folder")
	cmd.Flags().BoolVar(&options.IfNeeded, "if-needed", false, "do nothing, silently, if there is any model to work with")
	return cmd
}
