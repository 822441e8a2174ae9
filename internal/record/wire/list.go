package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
)

// WithoutItems returns a list or a table without some of its objects, by their index in what Decode returns.
func WithoutItems(list []byte, dropped []int) ([]byte, error) {
	envelope, isProtobuf := unwrap(list)
	if !isProtobuf {
		return withoutJSONItems(list, dropped)
	}
	var err error
	if envelope.Raw, err = withoutProtobufItems(envelope.Raw, dropped); err != nil {
		return nil, err
	}
	payload, err := envelope.Marshal()
	return slices.Concat(protobufMagic, payload), err
}

func withoutJSONItems(list []byte, dropped []int) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(list, &fields); err != nil {
		return nil, err
	}
	key := "items"
	if fields[key] == nil {
		key = "rows"
	}
	var items []json.RawMessage
	if err := json.Unmarshal(fields[key], &items); err != nil {
		return nil, err
	}
	for _, index := range slices.Backward(dropped) {
		items = slices.Delete(items, index, index+1)
	}
	fields[key], _ = json.Marshal(items) // They came from JSON.
	return json.Marshal(fields)
}

// itemsTag starts each item. A list has only that field and its metadata, and each is a tag, a length and that many bytes.
const itemsTag = 2<<3 | 2

func withoutProtobufItems(list []byte, dropped []int) (kept []byte, err error) {
	for index := 0; len(list) > 0; {
		length, width := binary.Uvarint(list[1:])
		if width <= 0 || length > uint64(len(list)-1-width) {
			return nil, errors.New("the list is cut short")
		}
		field := list[:1+width+int(length)]
		list = list[len(field):]
		_, isDropped := slices.BinarySearch(dropped, index)
		if field[0] != itemsTag || !isDropped {
			kept = append(kept, field...)
		}
		if field[0] == itemsTag {
			index++
		}
	}
	return kept, nil
}
