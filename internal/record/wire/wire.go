// Package wire reads the metadata out of API bodies, whatever their kind and encoding.
package wire

import (
	"bytes"
	"encoding/json"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

var protobufMagic = []byte("k8s\x00")

// Message is what the ledger needs of a body.
type Message struct {
	// Objects holds one object's metadata, or that of a list's items.
	Objects []metav1.ObjectMeta
	// ListVersion is set for a list.
	ListVersion string
	// Status is set where the body is one.
	Status *metav1.Status
}

// unwrap opens the protobuf envelope, and reports whether the body has one.
func unwrap(body []byte) (runtime.Unknown, bool) {
	var envelope runtime.Unknown
	payload, ok := bytes.CutPrefix(body, protobufMagic)
	return envelope, ok && envelope.Unmarshal(payload) == nil
}

// Decode reads an object, a list, a table or a status. Of anything else it returns an empty Message.
func Decode(body []byte, isList bool) Message {
	envelope, isProtobuf := unwrap(body)
	if !isProtobuf {
		return decodeText(body)
	}
	// Every kind has its metadata in field 1, and every list its items in field 2.
	var (
		status metav1.Status
		list   metav1.PartialObjectMetadataList
		object metav1.PartialObjectMetadata
	)
	switch {
	case envelope.Kind == "Status" && status.Unmarshal(envelope.Raw) == nil:
		return Message{Status: &status}
	case isList && list.Unmarshal(envelope.Raw) == nil:
		message := Message{ListVersion: list.ResourceVersion}
		for _, item := range list.Items {
			message.Objects = append(message.Objects, item.ObjectMeta)
		}
		return message
	case !isList && object.Unmarshal(envelope.Raw) == nil:
		return Message{Objects: []metav1.ObjectMeta{object.ObjectMeta}}
	}
	return Message{}
}

type textObject struct {
	Metadata struct {
		metav1.ObjectMeta
		// This hides the embedded field, which is large and of no use here.
		ManagedFields struct{} `json:"managedFields"`
	} `json:"metadata"`
}

func decodeText(body []byte) Message {
	var document struct {
		textObject
		Kind  string       `json:"kind"`
		Items []textObject `json:"items"`
		Rows  []struct {
			Object textObject `json:"object"`
		} `json:"rows"`
	}
	unmarshalText(body, &document)

	switch {
	case document.Kind == "Status":
		var status metav1.Status
		unmarshalText(body, &status)
		return Message{Status: &status}
	case document.Metadata.Name != "" || document.Items == nil && document.Rows == nil:
		return Message{Objects: []metav1.ObjectMeta{document.Metadata.ObjectMeta}}
	}
	message := Message{ListVersion: document.Metadata.ResourceVersion}
	for _, item := range document.Items {
		message.Objects = append(message.Objects, item.Metadata.ObjectMeta)
	}
	for _, row := range document.Rows {
		message.Objects = append(message.Objects, row.Object.Metadata.ObjectMeta)
	}
	return message
}

// unmarshalText fills what it can from JSON or YAML. A body that is neither is the API server's to refuse.
func unmarshalText[T any](body []byte, into *T) {
	if !json.Valid(body) {
		body, _ = yaml.YAMLToJSON(body)
	}
	// The API server heeds the case of a key, so to it DryRun asks for no dry run.
	_ = kjson.Unmarshal(body, into)
}

// DeleteIsDryRun reports whether the options in a delete's body ask for a dry run.
func DeleteIsDryRun(body []byte) bool {
	var options metav1.DeleteOptions
	if envelope, ok := unwrap(body); ok {
		_ = options.Unmarshal(envelope.Raw)
	} else {
		unmarshalText(body, &options)
	}
	return len(options.DryRun) > 0
}

// EvictionIsDryRun reports whether the options in an eviction's body ask for a dry run.
func EvictionIsDryRun(body []byte) bool {
	var eviction policyv1.Eviction
	if envelope, ok := unwrap(body); ok {
		_ = eviction.Unmarshal(envelope.Raw)
	} else {
		unmarshalText(body, &eviction)
	}
	return eviction.DeleteOptions != nil && len(eviction.DeleteOptions.DryRun) > 0
}
