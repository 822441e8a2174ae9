# Kubernetes' own types, each known by some of its fields. The first that fits is taken. A list of one gets all its values, and then the last.
types:
  - has: [containers, restartPolicy, nodeSelector, hostPID]
    values:
      - nodeSelector: {kubernetes.io/os: linux}
        tolerations: [{key: example.com/pool, operator: Exists}]
        terminationGracePeriodSeconds: 0
      - {enableServiceLinks: false, securityContext: {fsGroup: 2000}}
  - has: [name, image, stdinOnce, terminationMessagePath]
    values:
      - {name: alpha, image: "example.invalid/alpha:v1"}
      - {name: bravo, image: "example.invalid/bravo:v1", env: [{name: MODE, value: quiet}], ports: [{containerPort: 31090}]}
  - has: [accessModes, resources, volumeMode]
    values:
      - {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
      - {accessModes: [ReadWriteOnce], resources: {requests: {storage: 30Gi}}}
  - has: [limits, requests]
    values:
      # The API server stores the first as "1" and 2Gi.
      - {requests: {cpu: 1000m, memory: 2048Mi}, limits: {cpu: "2", memory: 2Gi}}
      - {requests: {cpu: 500m}, limits: {cpu: 500m}}
  - has: [nodeAffinity, podAntiAffinity]
    values:
      - nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]
      - podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {example.com/tier: alpha}}}}
  - has: [tolerationSeconds, effect]
    values:
      - {key: example.com/alpha, operator: Exists}
      - {key: example.com/bravo, value: "true", effect: NoSchedule}
  - has: [name, value, valueFrom]
    values:
      - {name: ALPHA, value: one}
      - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: BRAVO, value: two}
  - has: [configMapRef, secretRef, prefix]
    values:
      - {secretRef: {name: $(NAME)-referred-secret}}
      - {configMapRef: {name: $(NAME)-referred-config}}
  - has: [name, emptyDir, hostPath]
    values:
      - {name: alpha, emptyDir: {}}
      - {name: bravo, configMap: {name: $(NAME)-referred-config}}
  - has: [mountPath, subPath]
    values: [{name: alpha, mountPath: /alpha}, {name: bravo, mountPath: /bravo}]
  - has: [fsGroup, runAsUser]
    values: [{runAsUser: 2000, fsGroup: 2000}, {runAsNonRoot: true}]
  - has: [allowPrivilegeEscalation, capabilities]
    values: [{allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, {readOnlyRootFilesystem: true}]
  - has: [httpGet, periodSeconds]
    values: [{httpGet: {path: /healthz, port: 8080}}, {httpGet: {path: /ready, port: 8080}, periodSeconds: 20}]
  - has: [postStart, preStop]
    values: [{preStop: {exec: {command: [sleep, "5"]}}}, {postStart: {exec: {command: ["true"]}}}]
  - has: [maxSkew, topologyKey]
    values:
      - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
      - {maxSkew: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
  - has: [matchLabels, matchExpressions]
    values: [{matchLabels: {example.com/tier: alpha}}, {matchLabels: {example.com/tier: bravo}}]
  - has: [nameservers, searches]
    values: [{searches: [example.invalid]}, {options: [{name: ndots, value: "2"}]}]
  - has: [clusterIP, ports, sessionAffinity]
    values: [{type: NodePort}, {sessionAffinity: ClientIP}]
  - has: [rollingUpdate, type]
    values: [{type: RollingUpdate}]
  - has: [parallelism, backoffLimit, template]
    values: [{backoffLimit: 0}, {activeDeadlineSeconds: 3600}]
  - has: [containerPort, hostPort]
    values: [{name: alpha, containerPort: 31081}, {name: bravo, containerPort: 31082, protocol: UDP}]
  - has: [targetPort, nodePort, port]
    values: [{name: alpha, port: 31081}, {name: bravo, port: 31082, protocol: UDP}]
  - has: [ip, hostnames]
    values: [{ip: 192.0.2.1, hostnames: [alpha.example.invalid]}, {ip: 192.0.2.2, hostnames: [bravo.example.invalid]}]

# Text, by the name or the format of its field. Addresses are those kept for documentation, and no name resolves.
texts:
  - {names: '(?i)pullpolicy$', values: [Always, IfNotPresent]}
  - {names: '(?i)(image|repository)$', values: ["example.invalid/app:v2", "example.invalid/app:v3"]}
  - {names: '(?i)(duration|interval|timeout|period|ttl|delay|before|retention)$', values: [2h, 3h, 30s, 45s]}
  - {names: '(?i)(size|storage|memory|capacity)$', values: [2Gi, 3Gi]}
  - {names: '(?i)cpu$', values: [500m, "2"]}
  - {names: '(?i)(url|uri|endpoint)$', values: ["https://alpha.example.invalid", "https://bravo.example.invalid"]}
  - {names: '(?i)(host|hostname|domain|dnsname)$', values: [alpha.example.invalid, bravo.example.invalid]}
  - {names: '(?i)(path|dir|directory|prefix)$', values: [/alpha, /bravo]}
  - {names: '(?i)(^ip|ipv4|(?-i:IP)|address)$', values: [192.0.2.1, 192.0.2.2]}
  - {names: '(?i)cidr$', values: [192.0.2.0/28, 192.0.2.16/28]}
  - {names: '(?i)(schedule|cron)$', values: ["0 3 1 1 *", "0 4 1 1 *"]}
  - {names: '(?i)(version|tag)$', values: [v1.2.3, v1.2.4]}
  - {names: '(?i)email$', values: [alpha@example.invalid, bravo@example.invalid]}
  - {names: '(?i)servicetype$', values: [NodePort, ClusterIP]}
  - {names: '(?i)dnspolicy$', values: [Default, ClusterFirst]}
  - {names: '(?i)storageclass(name)?$', values: [handsoff]}
  - {names: '(?i)priorityclassname$', values: [system-cluster-critical]}
  - {names: '(?i)schedulername$', values: [default-scheduler]}
  - {names: '(?i)serviceaccount(name)?$', values: [default]}
  - {names: '^date-time$', values: ["2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z"]}
  - {names: '^byte$', values: [YWxwaGE=, YnJhdm8=]}
