//go:build !race

package stress

const shrink = 1
