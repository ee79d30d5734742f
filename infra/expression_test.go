package infra

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// With Go's quotes, and capitals for if and map, Go's parser reads ARM's expressions.
var notGo = regexp.MustCompile(`'(?:[^']|'')*'|\b(?:if|map)\(`)

// expand works out a piece of a template. It panics at what it does not know.
func (s scope) expand(value any) any {
	switch value := value.(type) {
	case string:
		if !strings.HasPrefix(value, "[") {
			return value
		}
		tree, err := parser.ParseExpr(notGo.ReplaceAllStringFunc(value[1:len(value)-1], func(token string) string {
			if token[0] != '\'' {
				return strings.ToUpper(token)
			}
			return strconv.Quote(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
		}))
		if err != nil {
			panic(err)
		}
		return s.evaluate(tree)
	case []any:
		return each(value, s.expand)
	case object:
		expanded := object{}
		for key, member := range value {
			if key != "copy" {
				expanded[text(s.expand(key))] = s.expand(member)
			}
		}
		for _, loop := range list(value["copy"]) {
			expanded[text(at(loop, "name"))] = s.repeat(loop)
		}
		return expanded
	default:
		return value
	}
}

// repeat is the array that a copy loop makes.
func (s scope) repeat(loop any) []any {
	items := []any{}
	for s.index = range number(s.expand(at(loop, "count"))) {
		items = append(items, s.expand(at(loop, "input")))
	}
	return items
}

func (s scope) evaluate(tree ast.Expr) any {
	switch tree := tree.(type) {
	case *ast.BasicLit:
		if n, err := strconv.Atoi(tree.Value); err == nil {
			return float64(n)
		}
		quoted, _ := strconv.Unquote(tree.Value)
		return quoted
	case *ast.SelectorExpr:
		return member(s.evaluate(tree.X), tree.Sel.Name)
	case *ast.IndexExpr:
		return member(s.evaluate(tree.X), s.evaluate(tree.Index))
	case *ast.CallExpr:
		switch name := fmt.Sprint(tree.Fun); name {
		case "IF":
			if s.evaluate(tree.Args[0]) == true {
				return s.evaluate(tree.Args[1])
			}
			return s.evaluate(tree.Args[2])
		case "lambda":
			return func(argument any) any {
				s.argument = argument
				return s.evaluate(tree.Args[1])
			}
		default:
			return s.call(name, each(tree.Args, s.evaluate))
		}
	default:
		panic(fmt.Sprintf("unknown expression %T", tree))
	}
}

func member(of, key any) any {
	if items, ok := of.([]any); ok {
		return items[number(key)]
	}
	value := at(of, text(key))
	if value == nil {
		panic(fmt.Sprintf("no %v in %v", key, of))
	}
	return value
}

// pure holds the functions that depend only on their arguments.
var pure = map[string]func(a []any) any{
	"null":        func([]any) any { return nil },
	"not":         func(a []any) any { return a[0] != true },
	"equals":      func(a []any) any { return a[0] == a[1] },
	"add":         func(a []any) any { return float64(number(a[0]) + number(a[1])) },
	"empty":       func(a []any) any { return text(a[0]) == "" && len(list(a[0])) == 0 },
	"length":      func(a []any) any { return float64(len(list(a[0]))) },
	"toLower":     func(a []any) any { return strings.ToLower(text(a[0])) },
	"trim":        func(a []any) any { return strings.TrimSpace(text(a[0])) },
	"indexOf":     func(a []any) any { return float64(strings.Index(text(a[0]), text(a[1]))) },
	"skip":        func(a []any) any { return text(a[0])[number(a[1]):] },
	"substring":   func(a []any) any { return text(a[0])[number(a[1]):][:number(a[2])] },
	"startsWith":  func(a []any) any { return strings.HasPrefix(text(a[0]), text(a[1])) },
	"replace":     func(a []any) any { return strings.ReplaceAll(text(a[0]), text(a[1]), text(a[2])) },
	"split":       func(a []any) any { return each(strings.Split(text(a[0]), text(a[1])), func(s string) any { return s }) },
	"join":        func(a []any) any { return strings.Join(each(list(a[0]), text), text(a[1])) },
	"createArray": func(a []any) any { return a },
	"concat":      func(a []any) any { return slices.Concat(each(a, list)...) },
	"guid":        func(a []any) any { return digest(a, 36) },

	"string": func(a []any) any {
		encoded, _ := json.Marshal(a[0]) // it came from JSON
		return string(encoded)
	},
	"uniqueString": func(a []any) any { return digest(a, 13) },
	"MAP": func(a []any) any {
		return each(list(a[0]), as[func(any) any](a[1]))
	},
	"filter": func(a []any) any {
		return slices.DeleteFunc(slices.Clone(list(a[0])), func(item any) bool { return as[func(any) any](a[1])(item) != true })
	},
	"union": func(a []any) any {
		var once []any
		for _, item := range slices.Concat(each(a, list)...) {
			if !slices.Contains(once, item) {
				once = append(once, item)
			}
		}
		return once
	},
	"items": func(a []any) any {
		return each(slices.Sorted(maps.Keys(as[object](a[0]))), func(key string) any { return object{"key": key, "value": at(a[0], key)} })
	},
	"createObject": func(a []any) any {
		made := object{}
		for pair := range slices.Chunk(a, 2) {
			made[text(pair[0])] = pair[1]
		}
		return made
	},
	"format": func(a []any) any {
		return regexp.MustCompile(`\{\d\}`).ReplaceAllStringFunc(text(a[0]), func(mark string) string { return fmt.Sprint(a[1+mark[1]-'0']) })
	},
}

func digest(of []any, length int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", of)))[:length]
}

// at follows a path of keys, and is nil where there is none.
func at(value any, path ...string) any {
	for _, key := range path {
		value = as[object](value)[key]
	}
	return value
}

// as is the zero T for anything else.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func text(value any) string { return as[string](value) }
func list(value any) []any  { return as[[]any](value) }
func number(value any) int  { return int(as[float64](value)) }

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
