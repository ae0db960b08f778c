apiVersion: 1
providers:
  - name: sixrail
    type: file
    options:
      path: /var/lib/grafana/dashboards
