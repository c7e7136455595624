# docker compose up -d                         the relay alone, at ws://127.0.0.1:7447
# docker compose --profile tls up -d           with Caddy; put RELAY_DOMAIN=relay.example in .env
# docker compose --profile monitoring up -d    with Prometheus and Grafana
# docker compose up -d node-1 node-2 node-3    the cluster profile, at ports 7451 to 7453; see docs/cluster.md
# The relay's settings are in deploy/config/gamerelay.toml. See docs/hosting.md.
name: gamerelay

x-service: &service
  restart: always # with unless-stopped, a container that was sent SIGHUP stays down after a reboot
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates its files, unlike the default

x-open-files: &open-files
  nofile: {soft: 65536, hard: 65536}

services:
  relay: &relay
    <<: *service
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        VERSION: ${RELAY_VERSION:-}
    environment: &relay-environment
      GAMERELAY_CONFIG: /etc/gamerelay/gamerelay.toml
      GAMERELAY_PUBLIC_URL: ${RELAY_DOMAIN:+wss://${RELAY_DOMAIN}}
      # The gateway below, which is where the host's own connections come from.
      GAMERELAY_TRUSTED_PROXY: 172.29.74.1
      # For Prometheus. The port is not published.
      GAMERELAY_METRICS_LISTEN: 0.0.0.0:7448
    ports: ["127.0.0.1:7447:7447"]
    volumes:
      - relay-data:/data
      # A folder, since a mounted file goes stale when an editor replaces it.
      - ./deploy/config:/etc/gamerelay:ro
    read_only: true
    tmpfs: [/tmp]
    ulimits: *open-files
    stop_grace_period: 1m

  caddy:
    <<: *service
    profiles: [tls]
    image: caddy:2
    # Through a published port, every IPv6 client would have the gateway's address.
    network_mode: host
    cap_add: [NET_BIND_SERVICE]
    environment:
      RELAY_DOMAIN: ${RELAY_DOMAIN:-localhost}
      # Keeps Caddy's own API off the host's loopback.
      CADDY_ADMIN: unix//config/admin.sock
    volumes:
      - ./deploy/caddy:/etc/caddy:ro
      - caddy-data:/data
    ulimits: *open-files
    depends_on: [relay]

  prometheus:
    <<: *service
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --storage.tsdb.retention.size=2GB
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus-data:/prometheus

  grafana:
    <<: *service
    profiles: [monitoring]
    image: grafana/grafana:12.0.2
    # No account and no password: whoever reaches the loopback port can look, and change nothing.
    environment:
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/gamerelay.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]

  node-1: &node
    <<: *relay
    profiles: [cluster]
    environment: &node-environment
      <<: *relay-environment
      GAMERELAY_NATS: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
      # Signed requests must name this. Behind a balancer, give all three its address.
      GAMERELAY_PUBLIC_URL: ws://127.0.0.1:7451
    ports: ["127.0.0.1:7451:7447"]
    volumes: ["node-1-data:/data", "./deploy/config:/etc/gamerelay:ro"]
    depends_on: [nats-1, nats-2, nats-3]

  node-2:
    <<: *node
    environment: {<<: *node-environment, GAMERELAY_PUBLIC_URL: "ws://127.0.0.1:7452"}
    ports: ["127.0.0.1:7452:7447"]
    volumes: ["node-2-data:/data", "./deploy/config:/etc/gamerelay:ro"]

  node-3:
    <<: *node
    environment: {<<: *node-environment, GAMERELAY_PUBLIC_URL: "ws://127.0.0.1:7453"}
    ports: ["127.0.0.1:7453:7447"]
    volumes: ["node-3-data:/data", "./deploy/config:/etc/gamerelay:ro"]

  # No port of these is published.
  nats-1: &nats
    <<: *service
    profiles: [cluster]
    image: nats:2.15
    command: [--config, /etc/nats/nats.conf]
    environment: &nats-environment
      NATS_NAME: nats-1
      # NATS reads each value as if it stood in its file, hence the inner quotes.
      NATS_CLIENTS: '"0.0.0.0:4222"'
      NATS_PEERS: '"0.0.0.0:6222"'
      NATS_ROUTES: '["nats://nats-1:6222", "nats://nats-2:6222", "nats://nats-3:6222"]'
      NATS_DATA: '"/data"'
    volumes: ["nats-1-data:/data", "./deploy/nats:/etc/nats:ro"]

  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    volumes: ["nats-2-data:/data", "./deploy/nats:/etc/nats:ro"]

  nats-3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-3}
    volumes: ["nats-3-data:/data", "./deploy/nats:/etc/nats:ro"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.74.0/24
          gateway: 172.29.74.1

volumes:
  relay-data:
  caddy-data:
  prometheus-data:
  node-1-data:
  node-2-data:
  node-3-data:
  nats-1-data:
  nats-2-data:
  nats-3-data:
