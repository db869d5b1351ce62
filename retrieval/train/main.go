// Train learns the weights of package retrieval from sets of queries whose
// answers are known, and reports how they do on repositories left out.
//
//	go run ./retrieval/train -mirrors DIR -out retrieval/weights.json SET.jsonl...
//
// docs/retrieval.md describes the sets' format.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"

	"darn/retrieval"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, report io.Writer) error {
	flags := flag.NewFlagSet("train", flag.ContinueOnError)
	mirrors := flags.String("mirrors", "", "`DIR`/owner+name/repo is the git directory of each row's mirror")
	out := flags.String("out", "", "write the weights to `FILE`")
	leaveOut := flags.Int("leave-out", 0, "write weights that have not seen fold `N`, from 1 to 5")
	ablate := flags.Bool("ablate", false, "also report the figures without each file signal")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *mirrors == "" || flags.NArg() == 0 {
		return errors.New("name -mirrors and at least one set; -h lists the flags")
	}
	rows, err := readRows(flags.Args())
	if err != nil {
		return err
	}
	examples, err := collect(ctx, rows, *mirrors)
	if err != nil {
		return err
	}
	assignFolds(examples, report)
	reportPacking(report, examples)
	if err := crossValidate(report, examples, *ablate); err != nil || *out == "" {
		return err
	}
	weights, err := train(slices.DeleteFunc(examples, func(e *example) bool { return e.fold == *leaveOut }))
	if err != nil {
		return err
	}
	return os.WriteFile(*out, encode(weights), 0o644)
}

func train(examples []*example) (retrieval.Weights, error) {
	var files, definitions []choice
	for _, e := range examples {
		files, definitions = append(files, e.files), append(definitions, e.definitions...)
	}
	fileNames, definitionNames := retrieval.SignalNames()
	fileModel, err := fit(files, len(fileNames))
	if err != nil {
		return retrieval.Weights{}, fmt.Errorf("fit the file signals: %w", err)
	}
	definitionModel, err := fit(definitions, len(definitionNames))
	if err != nil {
		return retrieval.Weights{}, fmt.Errorf("fit the definition signals: %w", err)
	}
	return retrieval.Weights{Files: fileModel.table(fileNames), Definitions: definitionModel.table(definitionNames)}, nil
}

// encode gives each signal one line.
func encode(weights retrieval.Weights) []byte {
	text, _ := json.MarshalIndent(weights, "", "  ") // numbers and strings cannot fail
	return append(regexp.MustCompile(`\[\s+(\S+)\s+(\S+)\s+\]`).ReplaceAll(text, []byte("[$1 $2]")), '\n')
}
