package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const fontSize = 14

var (
	white = color.RGBA{0xff, 0xff, 0xff, 0xff}
	grey  = color.RGBA{0xdd, 0xdd, 0xdd, 0xff}
	blue  = color.RGBA{0x2b, 0x6c, 0xb0, 0xff}
)

// anchor is how many halves of a text lie to the left of its place.
type anchor int

const (
	left anchor = iota
	centre
	right
)

// Picture is coloured boxes, with text on top.
type Picture struct {
	bounds image.Rectangle
	boxes  []box
	texts  []text
}

type box struct {
	area   image.Rectangle
	colour color.RGBA
}

type text struct {
	words  string
	x, y   int
	anchor anchor
}

// PNG draws text in the Go font, which has Latin, Greek and Cyrillic letters.
func (p *Picture) PNG() ([]byte, error) {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(p.bounds)
	for _, b := range p.boxes {
		draw.Draw(canvas, b.area, image.NewUniform(b.colour), image.Point{}, draw.Src)
	}
	pen := font.Drawer{Dst: canvas, Src: image.Black, Face: face}
	for _, t := range p.texts {
		for _, letter := range t.words {
			if _, known := face.GlyphAdvance(letter); !known {
				return nil, fmt.Errorf("the font for PNG has no %q; plot to an .svg file", letter)
			}
		}
		pen.Dot = fixed.P(t.x-pen.MeasureString(t.words).Round()*int(t.anchor)/2, t.y)
		pen.DrawString(t.words)
	}
	var out bytes.Buffer
	err = png.Encode(&out, canvas)
	return out.Bytes(), err
}

// SVG leaves the font to the viewer.
func (p *Picture) SVG() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="%d">`+"\n",
		p.bounds.Dx(), p.bounds.Dy(), fontSize)
	for _, b := range p.boxes {
		fmt.Fprintf(&out, `<rect x="%d" y="%d" width="%d" height="%d" fill="#%02x%02x%02x"/>`+"\n",
			b.area.Min.X, b.area.Min.Y, b.area.Dx(), b.area.Dy(), b.colour.R, b.colour.G, b.colour.B)
	}
	for _, t := range p.texts {
		fmt.Fprintf(&out, `<text x="%d" y="%d" text-anchor="%s">`, t.x, t.y, [...]string{"start", "middle", "end"}[t.anchor])
		if err := xml.EscapeText(&out, []byte(t.words)); err != nil {
			return nil, err
		}
		out.WriteString("</text>\n")
	}
	out.WriteString("</svg>\n")
	return out.Bytes(), nil
}

func (p *Picture) fill(area image.Rectangle, colour color.RGBA) {
	p.boxes = append(p.boxes, box{area, colour})
}

func (p *Picture) write(words string, x, y int, at anchor) {
	p.texts = append(p.texts, text{words, x, y, at})
}
