# The team server on one machine. Untested: it has not been run. See docs/operations.md.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 24)    # keep it
#   docker compose up --detach --build
#   docker compose logs init                            # the first owner's invitation

name: garner

x-garner: &garner
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    init: {condition: service_completed_successfully}
  # The last is a cache, and each container has its own.
  volumes: ["settings:/settings:ro", "models:/models", "/cache"]

services:
  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_DB: garner
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long password of letters and digits}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=garner]
      interval: 5s
      retries: 20

  # The only container of Garner's that holds the database's own password.
  init:
    build: .
    command: [init, --url, "${GARNER_URL:-http://127.0.0.1:4277}"]
    environment:
      GARNER_SERVER_DATABASE: postgresql://postgres:${POSTGRES_PASSWORD}@database/garner
    volumes: ["settings:/settings"]
    depends_on:
      database: {condition: service_healthy}

  node:
    <<: *garner
    command: [run, --host, 0.0.0.0, --port, "4277"]
    ports: ["127.0.0.1:4277:4277"]
    stop_grace_period: 15s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:4277/healthz')"]
      timeout: 15s

  worker:
    <<: *garner
    command: [worker]
    stop_grace_period: 1m

volumes:
  database:
  settings:
  models:
