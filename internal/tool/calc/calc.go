// Package calc evaluates arithmetic as people write it, on exact fractions.
// Go's own parser will not do: it reads 2^10 as exclusive or, and 010 as eight.
package calc

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"
)

const (
	mostBytes = 4000    // of an expression, which also bounds its depth
	mostBits  = 1 << 15 // of a numerator or denominator: 9,864 digits
)

var (
	errTooLarge = errors.New("a number has more than about 9,800 digits, which is the limit")
	errZero     = errors.New("division by zero")
)

var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`0x[0-9a-f]+|0b[01]+|(\d+(_\d+)*\.?\d*|\.\d+)(e[-+]?\d+)?|[a-z]\w*|\*\*|//|\S`)
})

// percent finds "15% of" and "10% - 5", which are not remainders.
var percent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d%\s*([^\s\d(]|$)`) })

// Evaluate returns an expression's value. One that is not exact starts with "about".
func Evaluate(expression string) (string, error) {
	if len(expression) > mostBytes {
		return "", fmt.Errorf("the expression is over the limit of %d bytes; work it out in parts", mostBytes)
	}
	plain := strings.NewReplacer("×", "*", "·", "*", "÷", "/", "−", "-", "π", "pi", "math.", "", "\u00a0", " ")
	expression = plain.Replace(strings.ToLower(strings.TrimRight(expression, "=? \n")))
	if percent().MatchString(expression) {
		return "", errors.New("% is the remainder; write 15% as 15/100")
	}
	p := &parser{tokens: token().FindAllString(expression, -1)}
	value := p.sum()
	if len(p.tokens) > 0 {
		p.unexpected(p.tokens[0])
	}
	if p.err != nil {
		return "", p.err
	}
	return format(value, p.rounded), nil
}

func format(value *big.Rat, rounded bool) string {
	about := "about " + new(big.Float).SetRat(value).Text('g', 15)
	if rounded {
		return about
	}
	if places, exact := value.FloatPrec(); exact {
		return value.FloatString(places)
	}
	return value.String() + ", " + about
}

// parser evaluates as it reads. After an error it has no tokens left, and its values mean nothing.
type parser struct {
	tokens  []string
	rounded bool
	err     error
}

func (p *parser) sum() *big.Rat {
	value := p.product()
	for {
		switch {
		case p.take("+"):
			value = p.check(new(big.Rat).Add(value, p.product()), nil)
		case p.take("-"):
			value = p.check(new(big.Rat).Sub(value, p.product()), nil)
		default:
			return value
		}
	}
}

func (p *parser) product() *big.Rat {
	value := p.signed()
	for {
		switch {
		case p.take("*"):
			value = p.check(new(big.Rat).Mul(value, p.signed()), nil)
		case p.take("/"):
			value = p.check(divide(value, p.signed()))
		case p.take("//"):
			value = floor(p.check(divide(value, p.signed())))
		case p.take("%") || p.take("mod"):
			by := p.signed()
			whole := floor(p.check(divide(value, by)))
			value = p.check(whole.Sub(value, whole.Mul(whole, by)), nil)
		default:
			return value
		}
	}
}

// signed binds a power tighter than a sign, and from the right.
func (p *parser) signed() *big.Rat {
	if p.take("-") {
		return new(big.Rat).Neg(p.signed())
	}
	if p.take("+") {
		return p.signed()
	}
	value := p.atom()
	if p.take("!") {
		value = p.check(factorial(value))
	}
	if p.take("^") || p.take("**") {
		return p.check(p.power(value, p.signed()))
	}
	return value
}

func (p *parser) atom() *big.Rat {
	if len(p.tokens) == 0 {
		return p.check(nil, errors.New("the expression ends too soon"))
	}
	first := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch {
	case first == "(":
		defer p.closeBracket()
		return p.sum()
	case first[0] >= '0' && first[0] <= '9' || first[0] == '.' && first != ".":
		return p.check(number(first))
	case first[0] < 'a' || first[0] > 'z':
		return p.unexpected(first)
	}
	var arguments []*big.Rat
	if p.take("(") {
		for more := true; more; more = p.take(",") {
			arguments = append(arguments, p.sum())
		}
		p.closeBracket()
	}
	return p.check(p.call(first, arguments))
}

func number(text string) (*big.Rat, error) {
	_, exponent, _ := strings.Cut(text, "e")
	if !strings.HasPrefix(text, "0x") && len(strings.TrimLeft(exponent, "+-0")) > 4 {
		return nil, errTooLarge
	}
	if value, ok := new(big.Rat).SetString(text); ok {
		return value, nil
	}
	return nil, fmt.Errorf("%s is not a number", text)
}

func (p *parser) take(want string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == want
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) closeBracket() {
	if len(p.tokens) == 0 {
		p.check(nil, errors.New("a bracket is not closed"))
	} else if !p.take(")") {
		p.unexpected(p.tokens[0])
	}
}

func (p *parser) unexpected(found string) *big.Rat {
	return p.check(nil, fmt.Errorf("%q is out of place; use + - * / // %% ^ ! and brackets, and no commas or units in numbers", found))
}

// check keeps the first error, and holds every value to the limit.
func (p *parser) check(value *big.Rat, err error) *big.Rat {
	if err == nil && bits(value) > mostBits {
		err = errTooLarge
	}
	if err == nil {
		return value
	}
	if p.tokens = nil; p.err == nil {
		p.err = err
	}
	return new(big.Rat)
}

func bits(x *big.Rat) int { return max(x.Num().BitLen(), x.Denom().BitLen()) }
