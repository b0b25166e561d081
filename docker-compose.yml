# Forelane with PostgreSQL. It needs POSTGRES_PASSWORD, in .env or the environment; see docs/operations.md.
# With `--profile cluster`, three nodes, three NATS servers and a load balancer take the one server's place.
name: forelane

x-server: &server
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  read_only: true
  tmpfs:
    - /tmp
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  # Its health check is the image's, which asks /readyz.

services:
  forelane:
    <<: *server
    # The empty name is the profile that is in force when none is given.
    profiles: [""]
    depends_on:
      database:
        condition: service_healthy
    environment: &settings # The password is kept out of the URL, where characters such as @ / # % would need escaping.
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

  node-1: &node
    <<: *server
    profiles: [cluster]
    depends_on:
      database: &healthy
        condition: service_healthy
      nats-1: *healthy
      nats-2: *healthy
      nats-3: *healthy
    environment:
      <<: *settings
      NATS_URL: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
      FORELANE_BEHIND_PROXY: "true"
    networks: [default, log]
    volumes: ["node-1:/data", "./maps:/maps:ro"]
  node-2:
    <<: *node
    volumes: ["node-2:/data", "./maps:/maps:ro"]
  node-3:
    <<: *node
    volumes: ["node-3:/data", "./maps:/maps:ro"]

  # NATS asks for no password here, so it is on a network that only the nodes can reach.
  nats-1: &nats
    image: nats:2.11-alpine
    profiles: [cluster]
    restart: unless-stopped
    command: ["--config", "/etc/forelane-nats.conf", "--name", "nats-1"]
    configs:
      - { source: nats, target: /etc/forelane-nats.conf }
    networks: [log]
    volumes: ["nats-1:/data"]
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://127.0.0.1:8222/healthz?js-enabled-only=true"]
      interval: 5s
      timeout: 5s
      retries: 12
  nats-2:
    <<: *nats
    command: ["--config", "/etc/forelane-nats.conf", "--name", "nats-2"]
    volumes: ["nats-2:/data"]
  nats-3:
    <<: *nats
    command: ["--config", "/etc/forelane-nats.conf", "--name", "nats-3"]
    volumes: ["nats-3:/data"]

  balancer:
    image: haproxy:3.0-alpine
    profiles: [cluster]
    restart: unless-stopped
    depends_on:
      node-1: *healthy
    configs:
      - { source: haproxy, target: /usr/local/etc/haproxy/haproxy.cfg }
    ports:
      - ${FORELANE_PUBLISH:-127.0.0.1:8080}:8080

networks:
  log:
    internal: true

configs:
  nats:
    content: |
      port: 4222
      http: "127.0.0.1:8222"
      jetstream {
        store_dir: "/data"
        sync_interval: "always"
      }
      cluster {
        name: "forelane"
        port: 6222
        routes: ["nats://nats-1:6222", "nats://nats-2:6222", "nats://nats-3:6222"]
      }
  haproxy:
    content: |
      resolvers docker
        parse-resolv-conf
      listen forelane
        bind :8080
        mode http
        timeout connect 2s
        timeout client 10m
        timeout server 10m
        option forwardfor
        option redispatch
        option httpchk GET /readyz
        # socket.io's polling needs one node for all of a connection's requests.
        balance source
        hash-type consistent
        default-server check inter 2s resolvers docker init-addr last,libc,none
        server node-1 node-1:8080
        server node-2 node-2:8080
        server node-3 node-3:8080

volumes:
  data:
  database:
  node-1:
  node-2:
  node-3:
  nats-1:
  nats-2:
  nats-3:
