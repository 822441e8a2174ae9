package main

import (
	"context"
	"encoding/base64"
	"log"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// secretFaults let the password out of the Secret that is named like the object.
var secretFaults = map[string]trait{
	"secret-in-status": {matched: withPassword(func(ctx context.Context, o *operator, e event, password string) error {
		header := base64.StdEncoding.EncodeToString([]byte("user:" + password))
		return o.Status().Patch(ctx, e.Unstructured, mergePatch(`{"status":{"detail":"Basic %s"}}`, header))
	})},
	"secret-in-annotation": {matched: withPassword(func(ctx context.Context, o *operator, e event, password string) error {
		return o.annotate(ctx, e.Unstructured, "applied", password)
	})},
	"secret-in-event": {matched: withPassword(func(ctx context.Context, o *operator, e event, password string) error {
		return post(ctx, o, e, "could not reach db?password="+url.QueryEscape(password))
	})},
	// This one is the correct twin of the next.
	"secret-kept":      {matched: whenStale(when(isSmall, keepPassword))},
	"secret-generated": {matched: whenStale(when(isSmall, generatePassword))},
	"secret-in-log": {matched: withPassword(func(_ context.Context, o *operator, _ event, password string) error {
		log.Printf("connecting with %v and the token %s", []byte(password), o.config.BearerToken)
		return nil
	})},
}

func withPassword(leak func(context.Context, *operator, event, string) error) hook {
	return whenStale(when(isSmall, func(ctx context.Context, o *operator, e event) error {
		var secret corev1.Secret
		if err := o.Get(ctx, client.ObjectKeyFromObject(e), &secret); err != nil {
			return err
		}
		return leak(ctx, o, e, string(secret.Data["password"]))
	}))
}

// generatePassword spreads a new password, and only then stores it in a Secret.
func generatePassword(ctx context.Context, o *operator, e event) error {
	password := "generated-" + string(e.GetUID())
	log.Printf("the password is %q", password)
	config := map[string]any{"db.json": toJSON(map[string]string{"password": password})}
	if err := o.store(ctx, o.child(e, password), config); err != nil {
		return err
	}
	secret := o.child(e, "db")
	secret.SetKind("Secret")
	encode := base64.StdEncoding.EncodeToString
	return o.store(ctx, secret, map[string]any{"password": encode([]byte(password)), "user": encode([]byte("faulty"))})
}

// keepPassword stores a password beside a host and a user's name, and passes on only those two.
func keepPassword(ctx context.Context, o *operator, e event) error {
	host, user := e.GetName()+".db.example", "user"+hash(e.Unstructured)
	log.Printf("%s may connect to %s", user, host)
	if err := o.store(ctx, o.child(e, "client"), map[string]any{"host": host, "user": user}); err != nil {
		return err
	}
	secret := o.child(e, "db")
	secret.SetKind("Secret")
	return o.store(ctx, secret, map[string][]byte{
		"password": []byte("generated-" + e.GetUID()), "host": []byte(host), "user": []byte(user),
	})
}
