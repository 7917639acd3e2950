// Package stress holds only tests. They put the service under load, and then
// cut off its store, fill its disk, step its clock, edit its rules and flood it.
//
// The -seed flag repeats a run's choices, though not the order in which its
// callers meet them. No test times anything, except to detect a hang.
package stress
