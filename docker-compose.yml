# An indexer job, two read-only replicas on its snapshots, and nginx in front.
# docs/replicas.md lists the variables.
name: tdgrok

x-tdgrok: &tdgrok
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *tdgrok
  command: [serve, --listen, "0.0.0.0:8080", --allow-host, "${TDGROK_HOST:-localhost}"]
  volumes: ["snapshots:/data:ro"]
  depends_on:
    indexer: { condition: service_completed_successfully }
  restart: unless-stopped
  healthcheck:
    # The image has no HTTP client.
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3 && grep -q '^HTTP/1.. 200' <&3
    interval: 5s

services:
  indexer:
    <<: *tdgrok
    command: [index, /source, --name, "${TDGROK_PROJECT:-llvm}"]
    network_mode: none
    volumes:
      - type: bind
        source: ${TDGROK_SOURCE:?set it to the folder of the sources}
        target: /source
        read_only: true
      - snapshots:/data

  replica-1: *replica
  replica-2: *replica

  nginx:
    image: nginx:stable-alpine
    ports: ["${TDGROK_PUBLISH:-127.0.0.1:8080}:80"]
    environment:
      TDGROK_LISTEN: "80"
      TDGROK_REPLICA_1: replica-1:8080
      TDGROK_REPLICA_2: replica-2:8080
      TDGROK_ASKS_PASSWORD: ${TDGROK_HTPASSWD:+yes}
    # The image fills in the variables, and the result replaces its default site.
    volumes: ["./deploy/nginx.conf.template:/etc/nginx/templates/default.conf.template:ro"]
    configs:
      - { source: htpasswd, target: /etc/nginx/htpasswd }
    # nginx looks up the replicas' addresses only when it starts.
    depends_on:
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }
    restart: unless-stopped

configs:
  htpasswd:
    content: |
      # name:hash
      ${TDGROK_HTPASSWD:-}

volumes:
  snapshots:
