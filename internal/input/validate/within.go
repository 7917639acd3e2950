package validate

import "errors"

// Within puts the path of an object before a mistake in one of its fields, as
// in "fees[0].amount is required". Nil and other errors are returned unchanged.
func Within(path string, err error) error {
	if mistake, ok := errors.AsType[*Error](err); ok {
		return &Error{path + "." + mistake.Message}
	}
	return err
}
