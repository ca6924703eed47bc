# Two replicas and a Valkey, reachable only from this machine.
# docs/hosting.md puts a TLS proxy in front of them.
x-builder: &builder
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    HOST: 0.0.0.0
    PORT: "3000"
    VECTOR_ALLOWED_HOSTS: ${VECTOR_ALLOWED_HOSTS:-localhost}
    VECTOR_REDIS_URL: redis://valkey:6379
  depends_on: [valkey]
  restart: unless-stopped
  # Longer than the builder's drain.
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  builder-1:
    <<: *builder
    ports: ["127.0.0.1:3000:3000"]
  builder-2:
    <<: *builder
    ports: ["127.0.0.1:3001:3000"]
  valkey:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes"]
    volumes: ["valkey:/data"]
    restart: unless-stopped

volumes:
  valkey:
