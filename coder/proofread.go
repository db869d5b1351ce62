package coder

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"darn/index/syntax"
	"darn/internal/llm"
	"darn/internal/prompt"
	"darn/internal/tokens"
)

// Guess is a line with one spot as the model would rather have written it.
type Guess struct {
	Line int
	Text string
	// Odds is above 1 where the model finds its own spelling the likelier.
	Odds float64
}

// Proofread walks the model through lines of a definition, a token at a time,
// and asks at each what it would write there. One pass over a line gives every
// likely small change to it, where sampling gives the same few again and again.
// The model sees neither the task nor the failure, which would quote the bug.
func Proofread(ctx context.Context, model Model, draft *Draft, target Target, numbers []int) ([]Guess, error) {
	text, err := draft.Text(target.Path)
	if err != nil {
		return nil, err
	}
	file, place := splitLines(text), &placer{path: target.Path}
	definitions := place.outline(file)
	definition := find(definitions, target.Symbol, target.Line)
	var guesses []Guess
	for _, number := range numbers {
		if definition == nil || number <= definition.start || number > definition.end {
			continue
		}
		p := proofreader{
			model: model, target: target, splicer: newSplicer(target.Path, file, definitions, definition, number-1),
			above: "```" + syntax.Language(target.Path) + "\n" + joinLines(above(file[definition.start:definition.end], number-1-definition.start)),
		}
		if err := p.read(ctx); err != nil {
			return nil, err
		}
		for text, odds := range p.found {
			guesses = append(guesses, Guess{Line: number, Text: text, Odds: odds})
		}
	}
	slices.SortFunc(guesses, func(a, b Guess) int {
		return cmp.Or(cmp.Compare(b.Odds, a.Odds), a.Line-b.Line, strings.Compare(a.Text, b.Text))
	})
	return guesses, nil
}

// proofreader reads one line.
type proofreader struct {
	*splicer
	model  Model
	target Target
	above  string
	forks  []fork
}

// A fork is where the model wants to write more than one token's worth.
type fork struct {
	text string // the line up to and with that token
	odds float64
}

func (p *proofreader) read(ctx context.Context) error {
	const choices, unlikely, longest = 12, 0.0005, 200
	// Tokenizers join a word to the space before it, so the last one is left to the model.
	for cut := max(0, len(indentOf(p.code))-1); cut <= len(p.code) && cut < longest; {
		reply, err := p.ask(ctx, llm.Request{Prefill: p.code[:cut], MaxTokens: 1, Odds: choices})
		if err != nil {
			return err
		}
		next, chance := p.follow(cut, reply.Odds)
		for _, token := range reply.Odds {
			// Right code surprises a small model too, so surprise counts only by its root.
			odds, text := token.Chance/math.Sqrt(chance+0.02), p.code[:cut]+token.Text
			if token.Chance >= unlikely && !p.splice(text, odds) && !strings.Contains(text, "\n") {
				// Early in a line, the model has only another way of saying it.
				kept := float64(len(strings.TrimSpace(p.code[:cut]))) / float64(len(strings.TrimSpace(p.code)))
				p.forks = append(p.forks, fork{text, odds * min(1, 0.1+1.5*kept)})
			}
		}
		cut = next
	}
	return p.finishForks(ctx)
}

// follow finds the tokens that agree with the line from cut on. It returns where to
// ask next, and their chance.
func (p *proofreader) follow(cut int, odds []llm.Token) (next int, chance float64) {
	for _, token := range odds {
		text, _, ended := strings.Cut(token.Text, "\n")
		end := cut + len(text)
		if !strings.HasPrefix(p.code[cut:], text) || ended && end < len(p.code) || !ended && !p.mayCutAt(cut, end) {
			continue
		}
		if chance += token.Chance; next == 0 {
			next = end
		}
	}
	return p.nextCut(cut, next), chance
}

// finishForks lets the model write on from the places where it objects most.
func (p *proofreader) finishForks(ctx context.Context) error {
	const most, least, spare = 2, 0.4, 8
	slices.SortStableFunc(p.forks, func(a, b fork) int { return cmp.Compare(b.odds, a.odds) })
	forks := slices.DeleteFunc(p.forks[:min(most, len(p.forks))], func(f fork) bool { return f.odds < least })
	slices.SortStableFunc(forks, func(a, b fork) int { return len(b.text) - len(a.text) }) // the server keeps only a prefix
	for _, f := range forks {
		left := tokens.Count(p.code[min(len(f.text), len(p.code)):])
		reply, err := p.ask(ctx, llm.Request{Prefill: f.text, MaxTokens: left + spare, Stop: []string{"\n"}})
		if err != nil {
			return err
		}
		rest, _, _ := strings.Cut(reply.Text, "\n")
		p.rejoin(f.text+rest, f.odds)
	}
	return nil
}

// ask continues the line from request's Prefill. A cut reply is all that it wants.
func (p *proofreader) ask(ctx context.Context, request llm.Request) (llm.Reply, error) {
	request.Messages = prompt.Bare(render("proofread", p.target))
	request.Prefill, request.Temperature = p.above+request.Prefill, new(0.0)
	reply, err := p.model.Chat(ctx, request)
	if errors.Is(err, llm.ErrCut) {
		err = nil
	}
	return reply, err
}
