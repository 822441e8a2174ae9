// Package demo is a small operator with a planted fault, and the files that put it to the test.
package demo

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	managedLabel   = "demo/managed"
	hashAnnotation = "demo/hash"
	busyAnnotation = "demo/busy"
	greetingKey    = "greeting"
)

// Greeter stamps each managed ConfigMap with a hash of its greeting.
type Greeter struct {
	// Faulty has it mark a new ConfigMap as busy before it looks at the label.
	Faulty bool

	core typedcorev1.CoreV1Interface
}

// Run works until ctx ends. It refuses any cluster but a run's, as the fault would be real there.
func (g Greeter) Run(ctx context.Context, kubeconfig string) error {
	file, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil || file.CurrentContext != "handsoff" {
		return errors.New("the demo's operator runs only as the command of a profile; try `handsoff demo`")
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return err
	}
	config.QPS, config.UserAgent = -1, "greeter"
	if g.core, err = typedcorev1.NewForConfig(config); err != nil {
		return err
	}
	for ctx.Err() == nil {
		// A watch from no resourceVersion starts with what exists.
		watcher, err := g.core.ConfigMaps(metav1.NamespaceAll).Watch(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(*corev1.ConfigMap); ok && event.Type != watch.Deleted {
				g.handle(ctx, object, event.Type == watch.Added)
			}
		}
	}
	return nil
}

func (g Greeter) handle(ctx context.Context, object *corev1.ConfigMap, isNew bool) {
	greeting, hasGreeting := object.Data[greetingKey]
	if !hasGreeting || object.DeletionTimestamp != nil {
		return
	}
	if g.Faulty && isNew && object.Annotations[hashAnnotation] == "" {
		g.annotate(ctx, object, busyAnnotation, new("true"))
		defer g.annotate(ctx, object, busyAnnotation, nil)
	}

	hash, stamp := fmt.Sprintf("%.8x", sha256.Sum256([]byte(greeting))), object.Annotations[hashAnnotation]
	switch managed := object.Labels[managedLabel] == "true"; {
	case managed && stamp != hash:
		g.annotate(ctx, object, hashAnnotation, &hash)
	case !managed && stamp != "":
		g.annotate(ctx, object, hashAnnotation, nil)
	}
}

// annotate removes the annotation if value is nil.
func (g Greeter) annotate(ctx context.Context, object *corev1.ConfigMap, key string, value *string) {
	annotations, _ := json.Marshal(map[string]*string{key: value}) // They are strings.
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":%s}}`, annotations)
	_, err := g.core.ConfigMaps(object.Namespace).Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	log.Printf("%s/%s: %s, error: %v", object.Namespace, object.Name, annotations, err)
}
