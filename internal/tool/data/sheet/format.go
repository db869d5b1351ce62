package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// styles is the part of a workbook that says how numbers are shown.
type styles struct {
	Codes []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Cells []struct {
		ID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// format is what a number format says of a number's meaning.
type format struct {
	date, clock bool
	digits      int // of a code that is padded with zeros
}

var literals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*]|general|am/pm`) })

func (s styles) formats() (formats []format) {
	codes := map[int]string{}
	for _, c := range s.Codes {
		codes[c.ID] = strings.ToLower(c.Code)
	}
	for _, style := range s.Cells {
		var f format
		code, custom := codes[style.ID]
		switch id, bare := style.ID, literals().ReplaceAllString(code, ""); {
		case custom && len(code) > 1 && strings.Trim(code, "0") == "":
			f.digits = len(code)
		case custom:
			f.clock = strings.ContainsAny(bare, "hs") || strings.Contains(code, "[h")
			f.date = strings.ContainsAny(bare, "yd") || strings.Contains(bare, "m") && !f.clock
		case 14 <= id && id <= 17, 27 <= id && id <= 31, id == 36, 50 <= id && id <= 58: // built in; those from 27 are East Asian
			f.date = true
		case 18 <= id && id <= 22, 32 <= id && id <= 35, 45 <= id && id <= 47:
			f.date, f.clock = id == 22, true
		}
		formats = append(formats, f)
	}
	return formats
}

// show returns the cell for a stored number. Dates are stored as days.
func (f format) show(stored string, from1904 bool) cell {
	const daysTo10000, secondsInDay = 2958466, 86400
	value, err := strconv.ParseFloat(stored, 64)
	if f == (format{}) || err != nil || value < 0 {
		return exactCell(stored)
	}
	seconds := int(math.Round(value * secondsInDay))
	switch {
	case f.digits > 0:
		return cell{text: fmt.Sprintf("%0*.0f", f.digits, value)}
	case value >= daysTo10000:
		return exactCell(stored)
	case !f.date:
		return cell{text: fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)}
	}
	at := dayZero(from1904).AddDate(0, 0, seconds/secondsInDay).Add(time.Duration(seconds%secondsInDay) * time.Second)
	if !from1904 && value < 60 { // Excel counts a 29 February 1900, which never was
		at = at.AddDate(0, 0, 1)
	}
	if seconds%secondsInDay == 0 && !f.clock {
		return cell{text: at.Format(time.DateOnly)}
	}
	return cell{text: at.Format(time.DateTime)}
}

// dayZero is the day from which a spreadsheet counts.
func dayZero(from1904 bool) time.Time {
	if from1904 {
		return time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
}
