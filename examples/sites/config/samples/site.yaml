apiVersion: sites.example/v1
kind: Site
metadata:
  name: blog
  labels: {sites.example/managed: "true"}
spec:
  content: Hello
  secretName: blog-password
---
apiVersion: v1
kind: Secret
metadata: {name: blog-password}
stringData: {PASSWORD: open-sesame}
