package calc

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

const functionList = "pi, e, abs(x), floor(x), ceil(x), round(x), round(x, places), min(...), max(...), pow(x, y), factorial(n), " +
	"and sqrt, exp, ln, log2, log10, sin, cos, tan, asin, acos and atan of one number, in radians"

func (p *parser) call(name string, x []*big.Rat) (*big.Rat, error) {
	floats := map[string]func(float64) float64{
		"exp/1": math.Exp, "ln/1": math.Log, "log2/1": math.Log2, "log10/1": math.Log10,
		"sin/1": math.Sin, "cos/1": math.Cos, "tan/1": math.Tan, "asin/1": math.Asin, "acos/1": math.Acos, "atan/1": math.Atan,
	}
	signature := fmt.Sprintf("%s/%d", name, len(x))
	switch {
	case floats[signature] != nil:
		return p.inexact(floats[signature](toFloat(x[0])))
	case name == "min" && len(x) > 0:
		return slices.MinFunc(x, (*big.Rat).Cmp), nil
	case name == "max" && len(x) > 0:
		return slices.MaxFunc(x, (*big.Rat).Cmp), nil
	}
	switch signature {
	case "pi/0":
		return p.inexact(math.Pi)
	case "e/0":
		return p.inexact(math.E)
	case "abs/1":
		return new(big.Rat).Abs(x[0]), nil
	case "floor/1":
		return floor(x[0]), nil
	case "ceil/1":
		return new(big.Rat).Neg(floor(new(big.Rat).Neg(x[0]))), nil
	case "round/1":
		return round(x[0], new(big.Rat))
	case "round/2":
		return round(x[0], x[1])
	case "factorial/1":
		return factorial(x[0])
	case "pow/2":
		return p.power(x[0], x[1])
	case "sqrt/1":
		return p.power(x[0], big.NewRat(1, 2))
	}
	return nil, fmt.Errorf("cannot use %s like that. There are %s", name, functionList)
}

// power is exact for a whole exponent, and for the square root of a square.
func (p *parser) power(base, exponent *big.Rat) (*big.Rat, error) {
	if base.Sign() == 0 && exponent.Sign() < 0 {
		return nil, errZero
	}
	if exponent.Cmp(big.NewRat(1, 2)) == 0 && base.Sign() >= 0 {
		root := new(big.Rat).SetFrac(new(big.Int).Sqrt(base.Num()), new(big.Int).Sqrt(base.Denom()))
		if new(big.Rat).Mul(root, root).Cmp(base) == 0 {
			return root, nil
		}
	}
	times := new(big.Int).Abs(exponent.Num())
	if exponent.IsInt() && times.BitLen() < 32 && int64(bits(base)-1)*times.Int64() <= mostBits {
		value := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil))
		if exponent.Sign() < 0 {
			value.Inv(value)
		}
		if bits(value) <= mostBits {
			return value, nil
		}
	}
	// Compound interest outgrows exact fractions long before it outgrows a float.
	value := math.Pow(toFloat(base), toFloat(exponent))
	if exponent.IsInt() && (base.IsInt() || math.IsInf(value, 0) || value == 0) {
		return nil, errTooLarge
	}
	return p.inexact(value)
}

// toFloat gives NaN for what a float cannot hold, rather than zero or infinity.
func toFloat(x *big.Rat) float64 {
	value, _ := x.Float64()
	if math.IsInf(value, 0) || value == 0 && x.Sign() != 0 {
		return math.NaN()
	}
	return value
}

func (p *parser) inexact(value float64) (*big.Rat, error) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, errors.New("the result is no real number, or lies beyond what can be worked out")
	}
	p.rounded = true
	return new(big.Rat).SetFloat64(value), nil
}

func divide(x, by *big.Rat) (*big.Rat, error) {
	if by.Sign() == 0 {
		return nil, errZero
	}
	return new(big.Rat).Quo(x, by), nil
}

func floor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

// round takes halves away from zero.
func round(x, places *big.Rat) (*big.Rat, error) {
	n, ok := small(places, 1000)
	if !ok {
		return nil, errors.New("round takes 0 to 1000 places")
	}
	value, _ := new(big.Rat).SetString(x.FloatString(int(n))) // a decimal always reads back
	return value, nil
}

func factorial(x *big.Rat) (*big.Rat, error) {
	n, ok := small(x, 3000)
	if !ok {
		return nil, errors.New("a factorial takes a whole number from 0 to 3000")
	}
	return new(big.Rat).SetInt(new(big.Int).MulRange(1, n)), nil
}

func small(x *big.Rat, most int64) (n int64, ok bool) {
	return x.Num().Int64(), x.IsInt() && x.Sign() >= 0 && x.Cmp(big.NewRat(most, 1)) <= 0
}
