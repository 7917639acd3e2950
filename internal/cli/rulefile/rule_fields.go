package rulefile

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/codegen/codegen/pkg/codegen"
)

// maxRuleValues is far above any rule's.
const maxRuleValues = 2000

// fieldKinds lets a field's type, and not a value's looks, say how it is read:
// YAML alone would take the prefix 007 for 7. A field not listed here is text.
var fieldKinds = kindsOf(codegen.Rule{}, codegen.Sequence{}, codegen.BizField{}, codegen.Random{}, codegen.Check{})

// printedFields go into codes, where a ~ or # that YAML swallowed would go unnoticed.
var printedFields = []string{"value", "separator", "paddingChar"}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func kindsOf(structs ...any) map[string]reflect.Kind {
	kinds := map[string]reflect.Kind{}
	for _, value := range structs {
		for field := range reflect.TypeOf(value).Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			kind := field.Type.Kind()
			if kind == reflect.Pointer || kind == reflect.Slice {
				kind = field.Type.Elem().Kind()
			}
			kinds[name] = kind
		}
	}
	return kinds
}

func isRuleText(field string) bool { return fieldKinds[field] == reflect.String || field == "value" }

// ruleScalar leaves a value that does not fit its field as text, for the decoder to refuse.
func ruleScalar(node, key *yaml.Node, path string) (any, error) {
	if node.ShortTag() == nullTag {
		if isJSON := key.Style == yaml.DoubleQuotedStyle; !isJSON && slices.Contains(printedFields, key.Value) {
			return nil, problem(path, `is null in YAML; put quotes around it, as in "~" or "#", or write "" for none`)
		}
		return nil, nil
	}
	switch fieldKinds[key.Value] {
	case reflect.Int, reflect.Int64:
		if number, err := strconv.ParseInt(node.Value, 10, 64); err == nil {
			return number, nil
		}
	case reflect.Bool:
		if truth, ok := booleans[strings.ToLower(node.Value)]; ok {
			return truth, nil
		}
	}
	return node.Value, nil
}
