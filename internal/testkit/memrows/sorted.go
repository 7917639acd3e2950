package memrows

import (
	"iter"
	"slices"
	"sort"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const maxChunk = 128

// sortedEntries holds entries in order of rank, in chunks that are never empty. With
// a single slice, a benchmark would spend its time shifting elements at each insert.
type sortedEntries [][]rowstore.Entry

// find returns the position of the first entry at or above a rank, or else the end of the last chunk.
func (s sortedEntries) find(rank string) (chunk, at int) {
	chunk = sort.Search(len(s)-1, func(i int) bool { return s[i][len(s[i])-1].Rank >= rank })
	return chunk, sort.Search(len(s[chunk]), func(i int) bool { return s[chunk][i].Rank >= rank })
}

func (s sortedEntries) with(entry rowstore.Entry) sortedEntries {
	if len(s) == 0 {
		return sortedEntries{{entry}}
	}
	chunk, at := s.find(entry.Rank)
	s[chunk] = slices.Insert(s[chunk], at, entry)
	if len(s[chunk]) <= maxChunk {
		return s
	}
	upperHalf := slices.Clone(s[chunk][maxChunk/2:])
	s[chunk] = s[chunk][:maxChunk/2]
	return slices.Insert(s, chunk+1, upperHalf)
}

// without removes the entry with a rank, which must be there.
func (s sortedEntries) without(rank string) sortedEntries {
	chunk, at := s.find(rank)
	s[chunk] = slices.Delete(s[chunk], at, at+1)
	if len(s[chunk]) > 0 {
		return s
	}
	return slices.Delete(s, chunk, chunk+1)
}

func (s sortedEntries) read(within rowstore.Range) (entries []rowstore.Entry, more bool) {
	if len(s) == 0 {
		return nil, false
	}
	candidates := s.upFrom(within.From)
	if within.Backward {
		candidates = s.downFrom(within.To)
	}
	for entry := range candidates {
		if entry.Rank < within.From || entry.Rank > within.To {
			break
		}
		if len(entries) == within.Limit {
			return entries, true
		}
		entries = append(entries, entry)
	}
	return entries, false
}

// upFrom yields the entries at or above a rank, lowest first.
func (s sortedEntries) upFrom(rank string) iter.Seq[rowstore.Entry] {
	return func(yield func(rowstore.Entry) bool) {
		first, at := s.find(rank)
		for i, chunk := range s[first:] {
			if i == 0 {
				chunk = chunk[at:]
			}
			for _, entry := range chunk {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// downFrom yields the entries at or below a rank, highest first.
func (s sortedEntries) downFrom(rank string) iter.Seq[rowstore.Entry] {
	return func(yield func(rowstore.Entry) bool) {
		// Appending NUL gives the lowest text above the rank.
		last, end := s.find(rank + "\x00")
		for i, chunk := range slices.Backward(s[:last+1]) {
			if i == last {
				chunk = chunk[:end]
			}
			for _, entry := range slices.Backward(chunk) {
				if !yield(entry) {
					return
				}
			}
		}
	}
}
