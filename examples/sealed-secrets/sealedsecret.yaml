# Ciphertext would need a private key beside it. A template takes the same path to the Secret, and survives an edit.
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  name: $(NAME)
spec:
  encryptedData: {}
  template:
    data: {greeting: hello}
