package main

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:embed man.tmpl
var manTemplate string

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the man page",
		Example: "  darn man | man -l -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			page := template.New("man").Funcs(template.FuncMap{"roff": roff, "options": manOptions})
			return template.Must(page.Parse(manTemplate)).Execute(a.ui.Out, cmd.Root())
		},
	}
}

type manOption struct{ Names, Value, Usage string }

func manOptions(flags *pflag.FlagSet) (options []manOption) {
	flags.VisitAll(func(flag *pflag.Flag) {
		option := manOption{Names: "--" + flag.Name}
		option.Value, option.Usage = pflag.UnquoteUsage(flag)
		if flag.Shorthand != "" {
			option.Names = "-" + flag.Shorthand + ", " + option.Names
		}
		if !flag.Hidden && flag.Name != "help" {
			options = append(options, option)
		}
	})
	return options
}

// roff keeps text from being read as markup, and commands fit to be copied.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n\n", "\n.sp\n\\&", "\n", "\n\\&").Replace(text)
}
