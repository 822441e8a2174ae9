package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// upgradeTraits run a Deployment for each match, and behave by the release that $RELEASE names.
var upgradeTraits = map[string]trait{
	"hashes-its-release":      {matched: keepWorkload(release)},
	"remakes-for-its-release": {matched: remakeIfOutdated},
	"hashes-its-process":      {matched: keepWorkload(fmt.Sprint(os.Getpid()))},
	// This one is harmless.
	"labels-its-release": {matched: keepWorkload("")},
}

var release = cmp.Or(os.Getenv("RELEASE"), "2")

const (
	releaseLabel       = "app.kubernetes.io/version"
	checksumAnnotation = "demo/checksum"
)

// keepWorkload labels the Deployment with the release, and rolls it when the match's content or the salt changes.
func keepWorkload(salt string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		workload := o.workload(e)
		err := o.Get(ctx, client.ObjectKeyFromObject(workload), workload)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		wanted := workload.DeepCopy()
		checksum := fmt.Sprintf("%.6x", sha256.Sum256([]byte(salt+content(e.Unstructured))))
		// Neither path leads through anything but maps.
		_ = unstructured.SetNestedField(wanted.Object, release, "metadata", "labels", releaseLabel)
		_ = unstructured.SetNestedField(wanted.Object, checksum, "spec", "template", "metadata", "annotations", checksumAnnotation)
		if apierrors.IsNotFound(err) {
			return o.Create(ctx, wanted)
		}
		if toJSON(wanted) == toJSON(workload) {
			return nil
		}
		return o.Patch(ctx, wanted, client.MergeFrom(workload))
	}
}

func remakeIfOutdated(ctx context.Context, o *operator, e event) error {
	workload := o.workload(e)
	if o.Get(ctx, client.ObjectKeyFromObject(workload), workload) == nil && workload.GetLabels()[releaseLabel] != release {
		if err := deleteWorkload(ctx, o, e); err != nil {
			return err
		}
	}
	return keepWorkload("")(ctx, o, e)
}
