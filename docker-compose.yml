# A farm in containers; docs/operations.md describes it.
#
#   deploy/passwords.sh
#   docker compose up --detach --scale worker=4
#
# Ports are published on loopback only. The passwords are those in the file .env,
# also for volumes that were made with others.
name: smfarm

x-passwords:
  postgres: &postgres-password ${POSTGRES_PASSWORD:?run deploy/passwords.sh first}
  grafana: &grafana-password ${GRAFANA_PASSWORD:?run deploy/passwords.sh first}

x-farm: &farm
  TEMPORAL_ADDRESS: temporal:7233
  SMFARM_DATABASE_URL: postgres://smfarm@postgres:5432/smfarm?sslmode=disable
  PGPASSWORD: *postgres-password

x-probe: &probe
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 30s

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB, -c, work_mem=32MB, -c, jit=off]
    shm_size: 512mb
    environment:
      POSTGRES_USER: smfarm
      POSTGRES_PASSWORD: *postgres-password
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data", "postgres-socket:/var/run/postgresql"]
    healthcheck:
      <<: *probe
      # Over TCP, because the server that initialises a new volume listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=smfarm]

  postgres-password:
    image: postgres:16.10
    restart: on-failure
    entrypoint: [psql, --username=smfarm, --file=/deploy/postgres-password.sql]
    environment:
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres-socket:/var/run/postgresql
      - ./deploy/postgres-password.sql:/deploy/postgres-password.sql:ro
    depends_on:
      postgres: {condition: service_healthy}

  temporal-schema:
    image: temporalio/admin-tools:1.32.1
    restart: on-failure
    entrypoint: [/bin/sh, /deploy/temporal-schema.sh]
    environment:
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: smfarm
      SQL_PASSWORD: *postgres-password
    volumes: ["./deploy/temporal-schema.sh:/deploy/temporal-schema.sh:ro"]
    depends_on:
      postgres-password: {condition: service_completed_successfully}

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    environment:
      DB: postgres12_pgx
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: smfarm
      POSTGRES_PWD: *postgres-password
      BIND_ON_IP: 0.0.0.0 # inside the container
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
    ports: ["127.0.0.1:${TEMPORAL_PORT:-7233}:7233"]
    volumes: ["./deploy/temporal.yaml:/deploy/temporal.yaml:ro"]
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}

  temporal-namespace:
    image: temporalio/admin-tools:1.32.1
    restart: on-failure
    entrypoint: [/bin/sh, /deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes: ["./deploy/temporal-namespace.sh:/deploy/temporal-namespace.sh:ro"]
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    image: temporalio/ui:2.54.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports: ["127.0.0.1:${TEMPORAL_UI_PORT:-8080}:8080"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
    depends_on:
      temporal: {condition: service_healthy}

  grafana:
    image: grafana/grafana:13.3.1
    restart: unless-stopped
    entrypoint: [/bin/sh, /deploy/grafana.sh]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: *grafana-password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: "false" # or the Postgres plugin would update itself
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes: ["grafana:/var/lib/grafana", "./deploy/grafana.sh:/deploy/grafana.sh:ro"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  # Creates the role smfarm_reader, which can only read the views, and gives
  # Grafana a data source with that role and the dashboards.
  dashboards:
    build: .
    restart: "no" # it retries outages by itself, and five wrong passwords would lock the account
    command: [dashboards, push, "--grafana=http://grafana:3000", "--grafana-link=http://127.0.0.1:${GRAFANA_PORT:-3000}"]
    environment:
      <<: *farm
      GRAFANA_PASSWORD: *grafana-password
    depends_on:
      postgres-password: {condition: service_completed_successfully}
      grafana: {condition: service_healthy}

  worker:
    build: .
    restart: unless-stopped
    command: [worker, "--listen=0.0.0.0:9464"] # inside the container; not published
    stop_grace_period: 1m # to drain
    environment: *farm
    volumes: ["traces:/data"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9464/healthz"]
    depends_on:
      postgres-password: {condition: service_completed_successfully}
      temporal-namespace: {condition: service_completed_successfully}

volumes:
  postgres:
  postgres-socket:
  grafana:
  traces:
