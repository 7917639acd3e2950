// Package automaton describes every code that a rule can print, so that a
// repeat can be ruled out before any code is issued. docs/internals/proof.md
// has the whole argument.
//
// # Describing a rule
//
// A [Token] is a set of texts, held as a nondeterministic finite automaton.
// [Literal], [Places], [Date], [Number] and [Field] each build one. A [Language]
// is a list of tokens, and its codes are one text of each, joined. The rule
// that prints INV2026-001 is this language:
//
//	Literal("INV")  Date(yyyy)  Literal("-")  Number(1 to 999)
//
// The edges of a token carry meaning as well as characters. An edge of a number
// knows the value of its digit, and the last edge of a date knows which year,
// month or day was printed. A path through a language therefore says which
// request would get the code. A [Reading] is that information.
//
// # Questions about a language
//
//   - [Compare] walks two languages in step, through every text that both hold,
//     and decides whether two different requests could get one of them.
//   - [Overlap.Witness] turns a failed comparison into an example.
//   - [Language.Read] splits a code back into its parts.
//   - [Language.Outline] and [Sieve] skip most comparisons cheaply.
//   - [Lengths] and [Stray] say how long texts are, and what characters they use.
//
// # The rule to keep
//
// A language may hold codes that no request gets, such as one dated 30 February,
// but it must never lack a code that a request does get. Likewise, Compare and
// the Sieve may suspect a harmless pair, but must never clear a harmful one. The
// first kind of error refuses a sound rule. The second lets a code repeat.
//
// Tokens and languages do not change once built, and are safe for concurrent
// use. An Overlap and a Sieve are not.
package automaton
