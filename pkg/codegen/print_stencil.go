package codegen

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"
)

// stencil prints a run of codes that differ only in their last few digits, by
// copying one of them and writing over those, and over any check digits.
type stencil struct {
	frame *frame
	text  []byte
	// The number ends at text[end], and varying digits of it change.
	end, varying int
	// zero is the number at which those digits would all be 0.
	zero int64
	// last is the highest number that the stencil can print.
	last int64
	// checked is set if each copy needs check digits of its own.
	checked bool
}

// stencil returns one for the numbers from first on. If the rule has random
// characters, it covers only the first.
func (f *frame) stencil(buffer []byte, first int64, seed []byte) stencil {
	s := stencil{frame: f, text: f.appendCode(buffer[:0], first, seed), zero: first, last: first}
	if f.layout.randoms == nil {
		s.end = len(s.text) - len(f.after)
		s.varying, s.zero, s.last = f.layout.sequence.system.Run(first)
		s.checked = f.layout.checks != nil
	}
	return s
}

// appendCode is for a rule with no random characters. If no digits vary, it prints
// any number afresh.
func (s *stencil) appendCode(dst []byte, number int64) []byte {
	if s.varying == 0 {
		return s.frame.appendCode(dst, number, nil)
	}
	start, end := len(dst), len(dst)+s.end
	dst = append(dst, s.text...)
	writeDigits(dst[end-s.varying:end], uint32(number-s.zero))
	if s.checked {
		s.frame.writeChecks(dst[start:])
	}
	return dst
}

// code prints straight into the string's memory, which saves a copy.
func (s *stencil) code(number int64) string {
	text := s.appendCode(make([]byte, 0, len(s.text)), number)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// fill prints consecutive codes into one array, which saves an allocation for each.
func (s *stencil) fill(codes []string, first int64) {
	text, size, low := bytes.Repeat(s.text, len(codes)), len(s.text), uint32(first-s.zero)
	s.writeRun(text, low)
	if s.checked {
		for code := range slices.Chunk(text, size) {
			s.frame.writeChecks(code)
		}
	}
	for i := range codes {
		// These bytes are never written again.
		codes[i] = unsafe.String(&text[i*size], size)
	}
}

// writeRun numbers the copies of the stencil in text, from low on.
func (s *stencil) writeRun(text []byte, low uint32) {
	size := len(s.text)
	if s.varying < 4 {
		for end := s.end; end <= len(text) && s.varying > 0; end, low = end+size, low+1 {
			writeDigits(text[end-s.varying:end], low)
		}
		return
	}
	// Nine times in ten, only the last digit goes up, and that is the word's top byte.
	word := fourDigits(low)
	for end := s.end; end <= len(text); end += size {
		binary.LittleEndian.PutUint32(text[end-4:end], word)
		low, word = low+1, word+1<<24
		if word>>24 > '9' {
			word = fourDigits(low)
		}
	}
}

// fourDigits returns the ASCII digits of a value below 10,000, the first in the
// lowest byte. It works on both pairs of digits at once; x*103>>10 is x/10 for x < 100.
func fourDigits(value uint32) uint32 {
	pairs := value/100 | value%100<<16
	tens := pairs * 103 >> 10 & 0x000f000f
	return 0x30303030 | tens | (pairs-tens*10)<<8
}

func writeDigits(place []byte, value uint32) {
	if len(place) == 4 {
		binary.LittleEndian.PutUint32(place, fourDigits(value))
		return
	}
	for i := len(place) - 1; i >= 0; i-- {
		place[i], value = '0'+byte(value%10), value/10
	}
}
