global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: sixrail
    static_configs:
      - targets: ["gateway:8600"]
