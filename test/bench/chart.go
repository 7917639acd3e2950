package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const (
	chartWidth, rowHeight, headHeight = 760, 40, 56
	// parity is the x coordinate of a speed equal to the baseline's.
	parity = 130
	// doubling is the width of a factor of 2.
	doubling = 125
)

// drawChart shows each row's speed against its baseline, on a logarithmic scale.
func drawChart(rows []row) []byte {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.baseline == 0 || r.target == nil })
	height := headHeight + rowHeight*len(rows) + 8
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+
		`font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="22" font-size="14" font-weight="bold">Times as fast as the baseline; the tick is the target</text>
`, chartWidth, height)
	at := func(speed float64) float64 { return parity + doubling*math.Log2(speed) }
	for speed := 0.5; at(speed) < chartWidth; speed *= 2 {
		svg = fmt.Appendf(svg, `<path d="M%.0f 48V%d" stroke="#e4e7eb"/>`, at(speed), height)
		svg = fmt.Appendf(svg, `<text x="%.0f" y="44" fill="#656d76">%gx</text>`+"\n", at(speed), speed)
	}
	for i, r := range rows {
		speed, goal, colour := r.ours/r.baseline, r.target.limit, "#2f6fdb"
		if !r.target.holds(speed) {
			colour = "#cf222e"
		}
		if r.unit != "/s" { // The figure is a cost, so less is faster.
			speed, goal = 1/speed, 1/goal
		}
		top, end := headHeight+rowHeight*i, min(max(at(speed), 13), chartWidth-60)
		what, _, _ := strings.Cut(r.what, " (")
		svg = fmt.Appendf(svg, `<text x="12" y="%d">%s</text>`, top+12, html.EscapeString(what))
		svg = fmt.Appendf(svg, `<rect x="12" y="%d" width="%.0f" height="14" fill="%s"/>`, top+17, end-12, colour)
		svg = fmt.Appendf(svg, `<path d="M%.0f %dv20" stroke="#1f2328" stroke-width="2"/>`, at(goal), top+14)
		svg = fmt.Appendf(svg, `<text x="%.0f" y="%d">%.2fx</text>`+"\n", max(end, at(goal))+6, top+28, speed)
	}
	return append(svg, "</svg>\n"...)
}
