# docs/operations/kubernetes.md is the manual.

# Conclave's own image, built from infra/images/conclave/Dockerfile, and the one that agents get. Both are required.
image: ""
sandboxImage: ""
# Secrets of these names must be in both namespaces.
imagePullSecrets: []

# Conclave's configuration: profiles, providers, budgets and so on. Write a secret as ${NAME}.
config: {}

# Secrets of your own, whose entries become variables: for every role, and for the gateways alone.
secrets:
  shared: ""
  gateway: ""

# Runs one Kafka, one Postgres and one SeaweedFS, with no replication and no backup, in place of the three below.
trial:
  enabled: false
  storageClass: ""
  storage: 10Gi
  kafkaImage: apache/kafka:4.3.1
  postgresImage: postgres:18
  seaweedfsImage: chrislusf/seaweedfs:4.18

# As the sections kafka, database and blobs.s3 of the configuration.
kafka: {}
database: {}
bucket: {}

sandboxes:
  # By default RELEASE-sandboxes. The chart makes it, and uninstalling removes it.
  namespace: ""
  # The most agents that one manager has at once, and how many pods it keeps warm for each profile in use.
  slots: 256
  warm: 2
  runtimeClass: ""
  nodeSelector: {}
  tolerations: []
  volumeClaims: {}
  # The hard limits of a ResourceQuota, such as {pods: "500"}.
  quota: {}

roles:
  # run-api, audit-service and synthesis-service.
  api:
    replicas: 2
    resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 3Gi}}
  # worker-bridge and gateway.
  gateway:
    replicas: 2
    resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 3Gi}}
  manager:
    replicas: 2
    resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {memory: 3Gi}}

javaOptions: ""
nodeSelector: {}
tolerations: []
# Such as those that give the services a cloud's identity for the bucket.
serviceAccountAnnotations: {}
