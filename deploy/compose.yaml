# The whole stack on one host: docker compose -f deploy/compose.yaml up -d --build
# In deploy/.env, set SUREFOOT_MODEL, its provider's key, and these, each from `openssl rand -hex 24`:
# REDIS_PASSWORD, POSTGRES_PASSWORD, S3_SECRET and GRAFANA_PASSWORD. WORKERS is the number of workers.
# Ports are published on BIND, by default 127.0.0.1, without TLS. Grafana's is 3000.
name: surefoot

services:
  worker:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    stop_grace_period: 30s
    deploy:
      replicas: ${WORKERS:-2}
    # bubblewrap makes a user namespace and mounts /proc in it, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    cap_drop: [ALL]
    environment:
      SUREFOOT_QUEUE_URL: redis://:${REDIS_PASSWORD:?}@redis:6379
      SUREFOOT_DATABASE_URL: postgres://surefoot:${POSTGRES_PASSWORD:?}@postgres:5432/surefoot
      SUREFOOT_BLOB_URL: http://surefoot:${S3_SECRET:?}@s3:8333/surefoot
      SUREFOOT_MODEL: ${SUREFOOT_MODEL:?}
      SUREFOOT_BASE_URL:
      SUREFOOT_WEBHOOK_URL:
      SUREFOOT_WEBHOOK_SECRET:
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      OPENROUTER_API_KEY:
      OLLAMA_API_KEY:
      SUREFOOT_PRICE:
      SUREFOOT_REASONING:
    depends_on:
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }
      bucket: { condition: service_completed_successfully }

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    ports: ["${BIND:-127.0.0.1}:6379:6379"]
    volumes: [redis:/data]
    healthcheck: { test: "redis-cli ping | grep -q PONG", interval: 5s }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: surefoot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    ports: ["${BIND:-127.0.0.1}:5432:5432"]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: "pg_isready -h 127.0.0.1 -U surefoot", interval: 5s, retries: 12 }

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for a key, so the others stay inside the container.
    command: server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: surefoot
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    ports: ["${BIND:-127.0.0.1}:8333:8333"]
    volumes: [s3:/data]

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    entrypoint: [sh, -c, "echo 's3.bucket.create -name surefoot' | weed shell -master=127.0.0.1:9333"]
    restart: on-failure
    depends_on: [s3]

  prometheus:
    image: prom/prometheus:v2.42.0
    restart: unless-stopped
    volumes: ["./prometheus.yml:/etc/prometheus/prometheus.yml:ro", prometheus:/prometheus]

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["${BIND:-127.0.0.1}:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/surefoot.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/surefoot.yaml:ro
      - ./grafana/dashboard.json:/etc/surefoot/dashboard.json:ro
      - grafana:/var/lib/grafana

volumes:
  redis:
  postgres:
  s3:
  prometheus:
  grafana:
