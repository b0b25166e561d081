# Forelane with PostgreSQL. It needs POSTGRES_PASSWORD, in .env or the environment; see docs/deploying.md.
name: forelane

services:
  forelane:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on:
      database:
        condition: service_healthy
    environment:
      # The password is kept out of the URL, where characters such as @ / # % would need escaping.
      DATABASE_URL: postgresql://forelane@database:5432/forelane
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database, and put it in .env}
      # Passed on only if they are set.
      FORELANE_MAP:
      FORELANE_BBOX:
      FORELANE_BEHIND_PROXY:
      FORELANE_ALLOW_ORIGIN:
      FORELANE_LOG_LEVEL:
      FORELANE_LOG_REQUESTS:
    ports:
      - ${FORELANE_PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - data:/data
      - ./maps:/maps:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Its health check is the image's, which asks /readyz.

  database:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: forelane
      POSTGRES_DB: forelane
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database, and put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on its socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=forelane", "--dbname=forelane"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 30s

volumes:
  data:
  database:
