apiVersion: v2
name: conclave
description: Runs several AI agents on one task, each in a sealed pod, and gives one answer with its audit trail.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.31.0-0"
