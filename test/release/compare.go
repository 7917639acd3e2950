package release

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// wantAnswer fails unless got, as JSON, says all that the released code said.
// Its objects may have more members, since adding a field breaks no caller.
func wantAnswer(t *testing.T, question string, got any, released jsontext.Value) {
	t.Helper()
	encoded, err := json.Marshal(got)
	must(t, err)
	if difference := firstDifference(t, "answer", encoded, released); difference != "" {
		t.Errorf("%s: %s", question, difference)
	}
}

// firstDifference compares numbers by their text, because some do not fit a float64.
func firstDifference(t *testing.T, path string, got, released jsontext.Value) string {
	t.Helper()
	switch kind := released.Kind(); {
	case kind != got.Kind():
	case kind == '{':
		members := decode[map[string]jsontext.Value](t, got)
		wanted := decode[map[string]jsontext.Value](t, released)
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if difference := firstDifference(t, path+"."+name, members[name], wanted[name]); difference != "" {
				return difference
			}
		}
		return ""
	case kind == '[':
		elements, wanted := decode[[]jsontext.Value](t, got), decode[[]jsontext.Value](t, released)
		if len(elements) != len(wanted) {
			return fmt.Sprintf("%s has %d elements, and had %d in the release", path, len(elements), len(wanted))
		}
		for i := range wanted {
			element := fmt.Sprintf("%s[%d]", path, i)
			if difference := firstDifference(t, element, elements[i], wanted[i]); difference != "" {
				return difference
			}
		}
		return ""
	case string(got) == string(released):
		return ""
	}
	if len(got) == 0 {
		return fmt.Sprintf("%s is missing, and was %.300s in the release", path, released)
	}
	return fmt.Sprintf("%s is %.300s, and was %.300s in the release", path, got, released)
}
