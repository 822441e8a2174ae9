apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: $(NAME)
matchNamespace: [^default$]
data:
  greeting: aGVsbG8h
