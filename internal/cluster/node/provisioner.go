package node

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

const (
	driver                  = "simulated.handsoff.test"
	provisionedByAnnotation = "pv.kubernetes.io/provisioned-by"
	defaultClassAnnotation  = "storageclass.kubernetes.io/is-default-class"
)

// provisioner makes a volume for each claim, whichever class that names. kube-controller-manager binds the two.
type provisioner struct{ client kubernetes.Interface }

func startProvisioner(ctx context.Context, client kubernetes.Interface, log *log.Logger) error {
	p, core := provisioner{client}, client.CoreV1().RESTClient()
	defaultClass := metav1.ObjectMeta{Name: Name, Annotations: map[string]string{defaultClassAnnotation: "true"}}
	if err := p.ensureClass(ctx, defaultClass); err != nil {
		return err
	}
	go newController[*corev1.PersistentVolumeClaim](core, "persistentvolumeclaims", log).run(ctx, p.syncClaim)
	go newController[*corev1.PersistentVolume](core, "persistentvolumes", log).run(ctx, p.reclaim)
	return nil
}

// ensureClass leaves a class that exists as it is.
func (p provisioner) ensureClass(ctx context.Context, metadata metav1.ObjectMeta) error {
	class := &storagev1.StorageClass{ObjectMeta: metadata, Provisioner: driver, AllowVolumeExpansion: new(true)}
	_, err := p.client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the StorageClass %s: %w", class.Name, err)
	}
	return nil
}

func volumeName(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func (p provisioner) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	switch {
	case claim.DeletionTimestamp != nil:
	case claim.Spec.VolumeName == "" && classOf(claim) != "":
		return p.provision(ctx, claim)
	case claim.Spec.VolumeName == volumeName(claim) && claim.Status.Phase == corev1.ClaimBound:
		return p.expand(ctx, claim)
	}
	return nil
}

// classOf is empty for a claim that asks for a volume which someone else has made.
func classOf(claim *corev1.PersistentVolumeClaim) string {
	if class, ok := claim.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		return class
	}
	return ptr.Deref(claim.Spec.StorageClassName, "")
}

func (p provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	// Admission lets a claim grow only if its class exists and allows that. Operators look there too.
	if err := p.ensureClass(ctx, metav1.ObjectMeta{Name: classOf(claim)}); err != nil {
		return err
	}
	name := volumeName(claim)
	_, err := p.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{provisionedByAnnotation: driver}},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
			StorageClassName: classOf(claim), VolumeAttributesClassName: claim.Spec.VolumeAttributesClassName,
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}},
		},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		// The claim may have grown since, and would then never bind.
		return p.growVolume(ctx, claim)
	}
	return err
}

func (p provisioner) expand(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	size := *claim.Spec.Resources.Requests.Storage()
	if claim.Status.Capacity.Storage().Cmp(size) >= 0 {
		return nil
	}
	if err := p.growVolume(ctx, claim); err != nil {
		return err
	}
	claim.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: size}
	_, err := p.client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

func (p provisioner) growVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volumes, size := p.client.CoreV1().PersistentVolumes(), *claim.Spec.Resources.Requests.Storage()
	volume, err := volumes.Get(ctx, volumeName(claim), metav1.GetOptions{})
	if err != nil || volume.Spec.Capacity.Storage().Cmp(size) >= 0 {
		return err
	}
	volume.Spec.Capacity[corev1.ResourceStorage] = size
	_, err = volumes.Update(ctx, volume, metav1.UpdateOptions{})
	return err
}

// reclaim deletes a volume of its own whose claim has gone.
func (p provisioner) reclaim(ctx context.Context, volume *corev1.PersistentVolume) error {
	isUnwanted := volume.Status.Phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete
	if !isUnwanted || volume.Annotations[provisionedByAnnotation] != driver || volume.DeletionTimestamp != nil {
		return nil
	}
	return p.client.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, *metav1.NewRVDeletionPrecondition(volume.ResourceVersion))
}
