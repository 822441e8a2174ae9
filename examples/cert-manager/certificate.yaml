apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: $(NAME)
spec:
  dnsNames: [shop.example.com]
  secretName: $(NAME)-tls
  privateKey: {algorithm: ECDSA}
  issuerRef: {name: $(NAME)}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: $(NAME)
spec:
  selfSigned: {}
