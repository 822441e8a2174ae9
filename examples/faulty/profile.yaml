# `make demo` runs this. The operator adds an annotation to what it should ignore, and removes
# it 20 ms later, so a test that looks at the objects afterwards finds nothing.
# `go run . --help` lists the other faults.
apiVersion: handsoff/v2
kind: Profile
name: faulty
operator:
  build: [go, build, -o, bin/faulty, .]
  command: [./bin/faulty, --labels=demo/managed=true, --with=flickers]
watches:
  - sample: ../stamper/configmap.yaml
    filter:
      labels: demo/managed=true
