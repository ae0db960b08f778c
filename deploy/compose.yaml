# The gateway with PostgreSQL, Prometheus and Grafana. docs/deployment.md shows how to write deploy/.env.
name: sixrail

services:
  gateway:
    build: ..
    environment:
      SIXRAIL_UPSTREAM: ${SIXRAIL_UPSTREAM:?the base URL of the model provider}
      SIXRAIL_UPSTREAM_KEY: ${SIXRAIL_UPSTREAM_KEY:-}
      SIXRAIL_API_KEY: ${SIXRAIL_API_KEY:?the key that agents send}
      SIXRAIL_ADMIN_KEY: ${SIXRAIL_ADMIN_KEY:-}
      SIXRAIL_KEY: ${SIXRAIL_KEY:?the passphrase of the store}
      SIXRAIL_STORE: postgresql://sixrail@postgres/sixrail
      PGPASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
      SIXRAIL_POLICY: /etc/sixrail/policy.yaml
      SIXRAIL_AUDIT_LOG: /var/lib/sixrail/audit.log
      SIXRAIL_WORKERS: ${SIXRAIL_WORKERS:-2}
    ports: ["127.0.0.1:8600:8600"]
    volumes:
      - ./policy.yaml:/etc/sixrail/policy.yaml:ro
      - audit:/var/lib/sixrail
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 70s # longer than the 60 s that open requests get
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: sixrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sixrail]
      interval: 5s
      retries: 12
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?a password for Grafana}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped
    depends_on: [prometheus]

volumes:
  audit:
  postgres:
  prometheus:
  grafana:
