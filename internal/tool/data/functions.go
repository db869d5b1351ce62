package data

import (
	"errors"
	"math"
	"slices"

	"github.com/mattn/go-sqlite3"
)

// addFunctions gives SQL the statistics and the arithmetic that this build of
// SQLite lacks. All pass over what is not a number, and NaN becomes NULL.
func addFunctions(conn *sqlite3.SQLiteConn) error {
	errs := []error{
		conn.RegisterAggregator("median", func() *median { return &median{quantile{share: 0.5}} }, true),
		conn.RegisterAggregator("quantile", func() *quantile { return &quantile{} }, true),
		conn.RegisterAggregator("stddev", func() *deviation { return &deviation{} }, true),
		conn.RegisterAggregator("corr", func() *correlation { return &correlation{} }, true),
		conn.RegisterFunc("pow", func(x, y any) float64 { return math.Pow(numeric(x), numeric(y)) }, true),
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10, "floor": math.Floor, "ceil": math.Ceil,
	} {
		errs = append(errs, conn.RegisterFunc(name, func(x any) float64 { return f(numeric(x)) }, true))
	}
	return errors.Join(errs...)
}

// numeric returns NaN for what is not a number.
func numeric(value any) float64 {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case float64:
		return value
	}
	return math.NaN()
}

// quantile interpolates between neighbours, as spreadsheets do.
type quantile struct {
	values []float64
	share  float64
}

func (q *quantile) Step(x, share any) error {
	if q.share = numeric(share); !(0 <= q.share && q.share <= 1) {
		return errors.New("quantile takes a share from 0 to 1")
	}
	if len(q.values) == maxMemory/8 {
		return errors.New("too many values for a quantile")
	}
	if value := numeric(x); !math.IsNaN(value) {
		q.values = append(q.values, value)
	}
	return nil
}

func (q *quantile) Done() float64 {
	if len(q.values) == 0 {
		return math.NaN()
	}
	slices.Sort(q.values)
	position := q.share * float64(len(q.values)-1)
	below, above := q.values[int(position)], q.values[int(math.Ceil(position))]
	return below + (above-below)*(position-math.Floor(position))
}

type median struct{ quantile }

func (m *median) Step(x any) error { return m.quantile.Step(x, m.share) }

// correlation is Pearson's. It keeps running means, which large values do not upset.
type correlation struct{ n, meanX, meanY, xx, yy, xy float64 }

func (c *correlation) Step(first, second any) {
	x, y := numeric(first), numeric(second)
	if math.IsNaN(x) || math.IsNaN(y) {
		return
	}
	c.n++
	dx, dy := x-c.meanX, y-c.meanY
	c.meanX, c.meanY = c.meanX+dx/c.n, c.meanY+dy/c.n
	c.xx, c.yy, c.xy = c.xx+dx*(x-c.meanX), c.yy+dy*(y-c.meanY), c.xy+dx*(y-c.meanY)
}

func (c *correlation) Done() float64 { return c.xy / math.Sqrt(c.xx*c.yy) }

// deviation is a sample's standard deviation.
type deviation struct{ correlation }

func (d *deviation) Step(x any) { d.correlation.Step(x, x) }

func (d *deviation) Done() float64 { return math.Sqrt(d.xx / max(0, d.n-1)) }
