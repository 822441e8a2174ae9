package main

import (
	"context"
	"encoding/base64"
	"log"
	"net/url"
	"strings"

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
	// And so is this one.
	"secret-kept-in-json": {matched: whenStale(when(isSmall, keepPasswordInJSON))},
	"secret-in-keys":      {matched: whenStale(when(isSmall, spreadPasswordAsKey))},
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

// keepPasswordInJSON stores a password inside a Secret's one value, and passes on only the host and the port.
func keepPasswordInJSON(ctx context.Context, o *operator, e event) error {
	host, port := e.GetName()+".db.example", "5432"
	log.Printf("connecting to %s:%s", host, port)
	if err := o.store(ctx, o.child(e, "client"), map[string]any{"address": host + ":" + port}); err != nil {
		return err
	}
	secret := o.child(e, "db")
	secret.SetKind("Secret")
	settings := toJSON(map[string]string{"host": host, "port": port, "pw": wordyPassword(e)})
	return o.store(ctx, secret, map[string][]byte{"db.json": []byte(settings)})
}

// spreadPasswordAsKey takes the password out of that JSON, and puts it where names stand.
func spreadPasswordAsKey(ctx context.Context, o *operator, e event) error {
	if err := keepPasswordInJSON(ctx, o, e); err != nil {
		return err
	}
	password := wordyPassword(e)
	log.Printf("logging in with %s", password)
	if err := o.store(ctx, o.child(e, "users"), map[string]any{password: "admin"}); err != nil {
		return err
	}
	secret := o.child(e, "db")
	secret.SetKind("Secret")
	patch := mergePatch(`{"metadata":{"labels":{%[1]q:"yes"},"annotations":{"demo/%[1]s":"yes"}}}`, password)
	return o.Patch(ctx, secret, patch, client.FieldOwner(password))
}

// wordyPassword differs for each object, in letters that do not look generated.
func wordyPassword(e event) string {
	spelt := strings.NewReplacer("0", "o", "1", "i", "2", "u", "3", "y", "4", "l", "5", "m", "6", "n", "7", "r", "8", "s", "9", "t")
	return "generated-o" + spelt.Replace(string(e.GetUID())[:8]) + "-2024"
}
