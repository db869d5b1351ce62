// Package chart lays out histograms, scatter plots and bar plots, and encodes
// them as PNG or SVG.
package chart

import (
	"image"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	// LabelLength is the most characters that a bar's label has room for.
	LabelLength = 30
	// Largest is the largest size of a value, beyond which an axis would overflow.
	Largest = 1e300
)

// Sizes in pixels.
const (
	width, height                      = 900, 560
	marginTop, marginRight, marginFoot = 70, 50, 60
	barPitch, letterWidth              = 26, 9
)

// Series is a column of at least one number.
type Series struct {
	Name   string
	Values []float64
}

// Histogram counts values in bins of a round width. A bin includes its left edge.
func Histogram(title string, x Series) *Picture {
	bins := min(40, 1+int(math.Sqrt(float64(len(x.Values)))))
	edges := newAxis(slices.Min(x.Values), slices.Max(x.Values), bins)
	counts := make([]float64, edges.steps+1)
	for _, value := range x.Values {
		const slack = 1e-9 // 0.3 is a little less than three times 0.1
		counts[min(edges.steps, int((value-edges.low)/edges.step+slack))]++
	}
	if counts[edges.steps] == 0 {
		counts = counts[:edges.steps]
	}
	const leastCount = 6 // so that the ticks are whole numbers
	f := newFrame(title, x.Name, "count", newAxis(edges.low, edges.tick(len(counts)), 8), newAxis(0, max(leastCount, slices.Max(counts)), leastCount))
	for i, count := range counts {
		if count > 0 {
			f.fill(image.Rect(f.across(edges.tick(i))+1, min(f.up(count), f.up(0)-1), f.across(edges.tick(i+1)), f.up(0)), blue)
		}
	}
	return f.Picture
}

// Scatter draws a mark for each pair.
func Scatter(title string, x, y Series) *Picture {
	f := newFrame(title, x.Name, y.Name, newAxis(slices.Min(x.Values), slices.Max(x.Values), 8), newAxis(slices.Min(y.Values), slices.Max(y.Values), 6))
	drawn := map[image.Point]bool{}
	for i, value := range x.Values {
		at := image.Pt(f.across(value), f.up(y.Values[i]))
		if spot := at.Div(2); !drawn[spot] { // a mark that would hide behind another only swells the file
			drawn[spot] = true
			f.fill(image.Rect(-2, -2, 3, 3).Add(at), blue)
		}
	}
	return f.Picture
}

// Bars draws them lying down, which leaves room for their labels.
func Bars(title string, labels []string, y Series) *Picture {
	f := frame{x: newAxis(min(0, slices.Min(y.Values)), max(0, slices.Max(y.Values)), 6)}
	f.lay(title, y.Name, labels, marginTop+barPitch*len(labels)+marginFoot)
	for i, value := range y.Values {
		top := f.area.Min.Y + barPitch*i
		f.fill(image.Rect(f.across(0), top+4, f.across(value), top+barPitch-4), blue)
		f.write(labels[i], f.area.Min.X-8, top+barPitch/2+5, right)
	}
	return f.Picture
}

// frame is a picture with axes around an area.
type frame struct {
	*Picture
	area image.Rectangle
	x, y axis
}

func newFrame(title, xName, yName string, x, y axis) frame {
	f, labels := frame{x: x, y: y}, y.labels()
	f.lay(title, xName, labels, height)
	f.write(yName, f.area.Min.X, f.area.Min.Y-12, left)
	for i, label := range labels {
		at := f.up(y.tick(i))
		f.fill(image.Rect(f.area.Min.X, at, f.area.Max.X, at+1), grey)
		f.write(label, f.area.Min.X-8, at+5, right)
	}
	return f
}

// lay makes the picture, with its horizontal axis and room for labels on the left.
func (f *frame) lay(title, xName string, leftLabels []string, height int) {
	longest := 4
	for _, label := range leftLabels {
		longest = max(longest, utf8.RuneCountInString(label))
	}
	f.Picture = &Picture{bounds: image.Rect(0, 0, width, height)}
	f.area = image.Rect(20+letterWidth*longest, marginTop, width-marginRight, height-marginFoot)
	f.fill(f.bounds, white)
	f.write(title, width/2, 30, centre)
	f.write(xName, (f.area.Min.X+f.area.Max.X)/2, height-14, centre)
	for i, label := range f.x.labels() {
		at := f.across(f.x.tick(i))
		f.fill(image.Rect(at, f.area.Min.Y, at+1, f.area.Max.Y+4), grey)
		f.write(label, at, f.area.Max.Y+20, centre)
	}
}

func (f *frame) across(value float64) int { return f.area.Min.X + f.x.scale(value, f.area.Dx()) }

func (f *frame) up(value float64) int { return f.area.Max.Y - f.y.scale(value, f.area.Dy()) }

// axis runs from low in steps of 1, 2 or 5 times a power of ten.
type axis struct {
	low, step float64
	steps     int
}

// newAxis covers low to high in about so many steps.
func newAxis(low, high float64, steps int) axis {
	if size := max(math.Abs(low), math.Abs(high)); high-low <= max(size*1e-12, 1/Largest) {
		low, high = low-max(1, size/10), high+max(1, size/10)
	}
	rough := (high - low) / float64(steps)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	a := axis{step: 10 * power}
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= rough {
			a.step = factor * power
		}
	}
	a.low = math.Floor(low/a.step) * a.step
	a.steps = max(1, int(math.Ceil((high-a.low)/a.step-1e-9)))
	return a
}

func (a axis) tick(i int) float64 { return (math.Round(a.low/a.step) + float64(i)) * a.step }

func (a axis) scale(value float64, pixels int) int {
	return int(math.Round((value - a.low) / (a.step * float64(a.steps)) * float64(pixels)))
}

func (a axis) labels() (labels []string) {
	for i := range a.steps + 1 {
		if a.step < 1e-6 || a.step > 1e9 {
			labels = append(labels, strconv.FormatFloat(a.tick(i), 'g', 9, 64))
		} else {
			labels = append(labels, strconv.FormatFloat(a.tick(i), 'f', max(0, -int(math.Floor(math.Log10(a.step)+1e-9))), 64))
		}
	}
	return labels
}
