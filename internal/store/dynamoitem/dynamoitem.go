// Package dynamoitem reads DynamoDB items strictly, for both of the project's tables.
//
// Package attributevalue does the decoding, but is too forgiving by itself. It
// reads a missing or NULL number as 0, a number as a string, and a set as a list,
// and it matches names in any letter case. A counter read that way could repeat codes.
package dynamoitem

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Item is an item, a key, or the values of an expression.
type Item = map[string]types.AttributeValue

// BinaryList is stored as a list. A plain [][]byte would be stored as a set, which has no order.
type BinaryList [][]byte

// String returns a value for a key or an expression.
func String(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

// Number returns a value for an expression.
func Number(value int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(value, 10)}
}

// Decode reads an item into a struct with dynamodbav tags. Its fields may be
// string, int64, *int64 or [BinaryList]. An attribute may be absent only if its
// tag says omitempty. Errors name the attribute, and never quote its value.
func Decode[Struct any](item Item) (Struct, error) {
	var decoded, zero Struct
	for field, value := range reflect.ValueOf(&decoded).Elem().Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("dynamodbav"), ",omitempty")
		if optional && item[name] == nil {
			continue
		}
		if err := decodeAttribute(item, name, value.Addr().Interface()); err != nil {
			return zero, err
		}
	}
	return decoded, nil
}

// Attribute reads one attribute, which must be present.
func Attribute[T string | int64](item Item, name string) (T, error) {
	var decoded T
	err := decodeAttribute(item, name, &decoded)
	return decoded, err
}

func decodeAttribute(item Item, name string, into any) error {
	var want string
	var matches bool
	attribute := item[name]
	switch into.(type) {
	case *string:
		want, matches = "a string", is[*types.AttributeValueMemberS](attribute)
	case *int64, **int64:
		want, matches = "a 64-bit integer", is[*types.AttributeValueMemberN](attribute)
	case *BinaryList:
		want, matches = "a list of binary values", isBinaryList(attribute)
	default:
		return fmt.Errorf("attribute %q cannot be read into a %T", name, into)
	}
	if !matches || attributevalue.Unmarshal(attribute, into) != nil {
		return fmt.Errorf("attribute %q is not %s: something other than codegen wrote it", name, want)
	}
	return nil
}

func is[Member types.AttributeValue](attribute types.AttributeValue) bool {
	_, ok := attribute.(Member)
	return ok
}

func isBinaryList(attribute types.AttributeValue) bool {
	list, ok := attribute.(*types.AttributeValueMemberL)
	return ok && !slices.ContainsFunc(list.Value, func(element types.AttributeValue) bool {
		return !is[*types.AttributeValueMemberB](element)
	})
}
