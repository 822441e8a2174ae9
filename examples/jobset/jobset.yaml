# Its pod stays pending. On the simulated node it would succeed at once, and a finished JobSet ignores edits.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: $(NAME)
spec:
  suspend: false
  replicatedJobs:
    - name: work
      template:
        spec:
          template:
            spec:
              restartPolicy: OnFailure
              nodeSelector: {handsoff.test/never: "true"}
              containers:
                - {name: app, image: "example.invalid/app:v1"}
