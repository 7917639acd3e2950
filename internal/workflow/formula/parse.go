package formula

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
	"github.com/expr-lang/expr/parser/utils"
)

const (
	maxSource   = 1000 // characters
	int64Digits = 18
)

var allowedSymbols = strings.Fields(`+ - * / == != < <= > >= and or not && || ! in ? : ??
	startsWith endsWith contains . , # ( ) [ ]`)

// parse gives the syntax tree, and the exact number literals by their offsets.
func parse(source string) (ast.Node, map[int]*big.Rat, error) {
	runes := []rune(source)
	if len(runes) > maxSource {
		return nil, nil, fmt.Errorf("the formula is over %d characters", maxSource)
	}
	if strings.TrimSpace(source) == "" {
		return nil, nil, errors.New("the formula is empty")
	}
	tokens, err := lexer.Lex(file.NewSource(source))
	if err == nil {
		err = checkTokens(runes, tokens)
	}
	if err != nil {
		return nil, nil, syntaxError(err)
	}
	literals, err := takeLiterals(runes, tokens)
	if err != nil {
		return nil, nil, err
	}
	tree, err := parser.Parse(string(runes))
	if err != nil {
		return nil, nil, syntaxError(err)
	}
	return tree.Node, literals, nil
}

// checkTokens refuses comments and unsupported operators. It works on tokens,
// because comments and pipes leave no trace in the tree: total // 2 would be
// accepted, and mean just total.
func checkTokens(source []rune, tokens []lexer.Token) error {
	var previous lexer.Token
	for _, token := range tokens {
		if token.Is(lexer.EOF) {
			token.From = len(source)
		}
		for at := previous.To; at < token.From; at++ {
			if source[at] == '/' {
				return errorAt(at, errors.New("a comment is not allowed"))
			}
		}
		isSymbol := token.Is(lexer.Operator) || token.Is(lexer.Bracket)
		isField := previous.Is(lexer.Operator, ".") && utils.IsValidIdentifier(token.Value)
		if isSymbol && !isField && !slices.Contains(allowedSymbols, token.Value) {
			return errorAt(token.From, fmt.Errorf("%q is not allowed", token.Value))
		}
		previous = token
	}
	return nil
}

// takeLiterals returns the exact value of each number, by its offset. It also
// overwrites long integers in source with zeros, since the parser refuses one
// beyond int64. The parser's own values are never used.
func takeLiterals(source []rune, tokens []lexer.Token) (map[int]*big.Rat, error) {
	literals := map[int]*big.Rat{}
	for _, token := range tokens {
		if !token.Is(lexer.Number) {
			continue
		}
		n, err := parseNumber(strings.ReplaceAll(token.Value, "_", ""))
		if err != nil {
			return nil, errorAt(token.From, fmt.Errorf("%s %w", token.Value, err))
		}
		literals[token.From] = n
		if len(token.Value) > int64Digits && !strings.ContainsAny(token.Value, ".eE") {
			copy(source[token.From:token.To], slices.Repeat([]rune{'0'}, len(token.Value)))
		}
	}
	return literals, nil
}

func syntaxError(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return errorAt(located.From, errors.New(located.Message))
	}
	return err
}

func errorAt(offset int, err error) error {
	return fmt.Errorf("%w (at character %d)", err, offset+1)
}
