image: registry.example/conclave:0.2.0
sandboxImage: registry.example/conclave-sandbox:0.2.0
imagePullSecrets: [registry]
secrets: {shared: conclave-stores, gateway: conclave-keys}
kafka: {bootstrap_servers: "kafka.internal:9092"}
database: {url: "jdbc:postgresql://postgres.internal/conclave", user: conclave, password: "${DATABASE_PASSWORD}"}
bucket: {bucket: conclave, region: eu-west-1}
sandboxes:
  runtimeClass: gvisor
  nodeSelector: {pool: agents}
  tolerations: [{key: agents, operator: Exists, effect: NoSchedule}]
  quota: {pods: "500"}
config:
  profiles:
    default:
      network: {allow: ["preset:npm"]}
