apiVersion: 1
providers:
  - name: Conclave
    type: file
    options: {path: /etc/monitoring/dashboards}
