# Run `npm install` here first. It passes, and fails with FAULT=marks-all or FAULT=grows in the environment.
apiVersion: handsoff/v2
kind: Profile
name: javascript
operator:
  command: [node, operator.mjs]
watches:
  - sample: configmap.yaml
    filter:
      labels: demo/managed=true
