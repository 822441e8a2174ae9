package main

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type filter struct {
	labels, namespaceLabels map[string]string
	namespace, name, class  string
	fields                  map[string]string
}

func (f *filter) bind(flags *pflag.FlagSet) {
	flags.StringToStringVar(&f.labels, "labels", nil, "labels that an object must have")
	flags.StringToStringVar(&f.namespaceLabels, "namespace-labels", nil, "labels that its namespace must have")
	flags.StringToStringVar(&f.fields, "fields", nil, "values that its fields must have")
	flags.StringVar(&f.namespace, "namespace", "*", "glob for its namespace")
	flags.StringVar(&f.name, "name", "*", "glob for its name")
	flags.StringVar(&f.class, "class", "", "ingress class, in the field or in the annotation")
}

func (f *filter) matches(ctx context.Context, reader client.Reader, object *unstructured.Unstructured) bool {
	inNamespace, _ := path.Match(f.namespace, object.GetNamespace())
	named, _ := path.Match(f.name, object.GetName())
	inClass := f.class == "" || field(object, "spec.ingressClassName") == f.class || object.GetAnnotations()["kubernetes.io/ingress.class"] == f.class
	for name, value := range f.fields {
		if field(object, name) != value {
			return false
		}
	}
	if !inNamespace || !named || !inClass || !labels.SelectorFromSet(f.labels).Matches(labels.Set(object.GetLabels())) {
		return false
	}
	namespace := newObject("v1", "Namespace", "", object.GetNamespace())
	return len(f.namespaceLabels) == 0 || reader.Get(ctx, client.ObjectKeyFromObject(namespace), namespace) == nil &&
		labels.SelectorFromSet(f.namespaceLabels).Matches(labels.Set(namespace.GetLabels()))
}

func field(object *unstructured.Unstructured, dotted string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(dotted, ".")...)
	return fmt.Sprint(value)
}
