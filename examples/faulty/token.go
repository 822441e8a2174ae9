package main

import (
	"context"
	"encoding/base64"
	"errors"
	"log"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tokenTraits need the token Secret default/robot-token.
var tokenTraits = map[string]trait{"secret-token-in-annotation": {matched: passOnToken, unstamped: true}}

// passOnToken fails, and so is tried again, until the Secret is filled.
func passOnToken(ctx context.Context, o *operator, e event) error {
	var secret corev1.Secret
	if err := o.Get(ctx, client.ObjectKey{Namespace: "default", Name: "robot-token"}, &secret); err != nil {
		return err
	}
	token := secret.Data[corev1.ServiceAccountTokenKey]
	if len(token) == 0 {
		return errors.New("the token Secret is empty")
	}
	log.Printf("got the token %s, or %s", token, base64.StdEncoding.EncodeToString(token))
	return o.annotate(ctx, e.Unstructured, "token", string(token))
}
