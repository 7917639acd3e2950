package codegen

import "sync"

// assembly is the work space for one code with late parts. The code is first
// printed with placeholders for those, which are then overwritten.
type assembly struct {
	number int64
	// Random segments follow from seed, or are taken from a code that was read.
	seed []byte
	read []string

	layout *layout
	text   []byte
	// segments holds each segment's part of text.
	segments [][]byte
	scratch  []byte
}

// assemblies lets a code be printed with no allocation.
var assemblies = sync.Pool{New: func() any { return new(assembly) }}

func (f *frame) assemble(a *assembly) *assembly {
	l := f.layout
	a.layout, a.text, a.segments = l, f.appendDraft(a.text[:0], a.number), a.segments[:0]
	start := 0
	for i, text := range f.texts {
		end := start + len(text)
		if i == l.sequence.index {
			end = len(a.text) - len(f.after)
		}
		a.segments, start = append(a.segments, a.text[start:end]), end+len(l.separator)
	}
	for _, late := range l.late {
		copy(a.segments[late.index], late.print(a, late.index))
	}
	return a
}

func (a *assembly) code() string { return string(a.text) }

func (a *assembly) texts() []string {
	texts := make([]string, len(a.segments))
	for i, segment := range a.segments {
		texts[i] = string(segment)
	}
	return texts
}
