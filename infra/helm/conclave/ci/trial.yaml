image: registry.example/conclave:0.2.0
sandboxImage: registry.example/conclave-sandbox:0.2.0
trial: {enabled: true}
