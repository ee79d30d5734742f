package config

import (
	"bytes"
	"errors"
	"reflect"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// FormatPolicy writes a policy as the YAML that ReadPolicy reads back.
func FormatPolicy(policy plan.Policy) ([]byte, error) {
	root, err := encodeNode(reflect.ValueOf(policy))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(root), encoder.Close()); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}

func encodeNode(value reflect.Value) (*yaml.Node, error) {
	node := &yaml.Node{}
	var children []reflect.Value
	switch value = reflect.Indirect(value); {
	case value.Type() == durationType:
		return node, node.Encode(FormatDuration(time.Duration(value.Int())))
	case value.Kind() == reflect.Struct:
		node.Kind = yaml.MappingNode
		for field, member := range value.Fields() {
			if !member.IsZero() || member.Kind() == reflect.Slice {
				children = append(children, reflect.ValueOf(keyOf(field)), member)
			}
		}
	case value.Kind() == reflect.Slice:
		node.Kind = yaml.SequenceNode
		for _, element := range value.Seq2() {
			children = append(children, element)
		}
	default:
		return node, node.Encode(value.Interface())
	}
	for _, child := range children {
		encoded, err := encodeNode(child)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, encoded)
	}
	return node, nil
}
