# The certificate is self-signed, and its key was not kept.
apiVersion: trust.cert-manager.io/v1alpha1
kind: Bundle
metadata:
  name: $(NAME)
spec:
  target:
    configMap: {key: ca.pem}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: default}
  sources:
    - inLine: |
        -----BEGIN CERTIFICATE-----
        MIIBizCCATGgAwIBAgIUM9oN056yuhX5MjAjahqj0UY/wTYwCgYIKoZIzj0EAwIw
        GjEYMBYGA1UEAwwPZXhhbXBsZS5pbnZhbGlkMCAXDTI3MDEwMTA3MTEwOFoYDzIx
        MjYxMjA4MDcxMTA4WjAaMRgwFgYDVQQDDA9leGFtcGxlLmludmFsaWQwWTATBgcq
        hkjOPQIBBggqhkjOPQMBBwNCAASdmG8zhesPgkeemM7P6S2YU4zAmaDjRz+hBP9s
        /XzerqXxdBy9uKLFXo1UP6UHM8TmNams/JwbIyDyeFPnpPtHo1MwUTAdBgNVHQ4E
        FgQU6UtQSSLQ+aokjknt9riMdFDhVpwwHwYDVR0jBBgwFoAU6UtQSSLQ+aokjknt
        9riMdFDhVpwwDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQDAgNIADBFAiEAxZGt
        NkFl0tYQzJqeCFO84tANSzJAgzxEgmNegXa5lKQCIGrxlazTEA4D/4yJex2vKqzl
        wNIYS3xVVRP+sEWxyStm
        -----END CERTIFICATE-----
