// Package fault holds only tests. They run several `codegen serve` processes
// on one DynamoDB table, behind a proxy that loses replies, throttles, and
// delivers writes after their retries.
//
// The -seed flag repeats a run's requests and its sequence of faults, though
// not the order in which the processes meet them.
package fault
