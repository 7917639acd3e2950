package memrows

import (
	"slices"
	"sort"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const longestRun = 128

// ranking is entries in order, cut into runs that are never empty. In one slice,
// a benchmark would measure the shifting of its elements.
type ranking [][]rowstore.Entry

// find returns the place of the first entry at or above a rank, or else the end of the last run.
func (r ranking) find(rank string) (run, at int) {
	run = sort.Search(len(r)-1, func(i int) bool { return r[i][len(r[i])-1].Rank >= rank })
	return run, sort.Search(len(r[run]), func(i int) bool { return r[run][i].Rank >= rank })
}

func (r ranking) with(entry rowstore.Entry) ranking {
	if len(r) == 0 {
		return ranking{{entry}}
	}
	run, at := r.find(entry.Rank)
	if r[run] = slices.Insert(r[run], at, entry); len(r[run]) <= longestRun {
		return r
	}
	upper := slices.Clone(r[run][longestRun/2:])
	r[run] = r[run][:longestRun/2]
	return slices.Insert(r, run+1, upper)
}

func (r ranking) without(rank string) ranking {
	run, at := r.find(rank)
	if r[run] = slices.Delete(r[run], at, at+1); len(r[run]) > 0 {
		return r
	}
	return slices.Delete(r, run, run+1)
}

func (r ranking) read(within rowstore.Range) (entries []rowstore.Entry, more bool) {
	if len(r) == 0 {
		return nil, false
	}
	run, at := r.find(within.From)
	step := 1
	if within.Backward {
		run, at = r.find(within.To + "\x00")
		at, step = at-1, -1
	}
	for ; ; at += step {
		if at < 0 || at == len(r[run]) {
			if run += step; run < 0 || run == len(r) {
				return entries, false
			}
			if at = 0; within.Backward {
				at = len(r[run]) - 1
			}
		}
		entry := r[run][at]
		if inRange := within.From <= entry.Rank && entry.Rank <= within.To; !inRange || len(entries) == within.Limit {
			return entries, inRange
		}
		entries = append(entries, entry)
	}
}
