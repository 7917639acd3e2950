// Package codegen issues business numbers, such as ORD202607150001, from rules.
//
// A [Generator] keeps its rules and counters in a [Store]: boltstore for one
// process, dynamostore for any number of them. Under the [Strict] strategy the
// numbers of a counter are consecutive; under [Leased] each process serves them
// from memory, and some may go unused. A request that carries an idempotency
// key gets the same code however often, whenever and wherever it is repeated.
//
// The main jobs, each with an example:
//
//   - Define a format: [Generator.CreateRule] and [Generator.UpdateRule].
//   - Issue codes: [Generator.Generate] and [Generator.GenerateBatch].
//   - Read a code back: [Generator.Parse].
//   - Account for every number: [Generator.Void], [Generator.Ledger] and [Generator.Audit].
//   - Keep customers apart: [Generator.ForTenant].
//   - Go on from a backup: [Generator.Recover].
package codegen
