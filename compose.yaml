# Memwarden as separate processes on PostgreSQL and Redis. See docs/operations.md.
x-memwarden: &memwarden
  build: .
  restart: unless-stopped
  init: true
  # Any other MEMWARDEN_* setting goes in this file.
  env_file: [{path: .env, required: false}]
  environment:
    MEMWARDEN_DATABASE_URL: host=postgres user=memwarden dbname=memwarden
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    MEMWARDEN_BROKER_URL: redis://redis:6379/0
    MEMWARDEN_SECRET_KEY: ${MEMWARDEN_SECRET_KEY:?Choose a long random secret key}
    MEMWARDEN_ADMIN_PASSWORD:
    MEMWARDEN_ENCRYPTION_KEY:
    MEMWARDEN_LLM_BASE_URL:
    MEMWARDEN_LLM_MODEL:
    MEMWARDEN_LLM_API_KEY:
  volumes:
    - memwarden:/var/lib/memwarden
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *memwarden
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *memwarden
    command: [worker]
  scheduler:
    <<: *memwarden
    command: [scheduler]
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, jit=off, -c, log_min_messages=log, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: memwarden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, memwarden]
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  memwarden:
  postgres:
