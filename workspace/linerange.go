package workspace

// From is the index of the range's first line, counting from 0.
func (r LineRange) From() int { return r.Start - 1 }

// To is the index after the range's last line.
func (r LineRange) To() int { return r.From() + r.Count }

// Of returns the range's lines.
func (r LineRange) Of(lines []string) []string { return lines[r.From():r.To()] }

// Before is the text that the change starts from; "" for a new file.
func (c Change) Before() string {
	if c.Base == nil {
		return ""
	}
	return c.Base.Text
}
