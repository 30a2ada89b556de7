# Paravent with Qdrant, PostgreSQL and Vault, all over TLS. docs/deployment.md prepares .env and secrets/.
name: paravent

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  networks: [storage]

services:
  paravent:
    <<: *service
    build: .
    image: paravent:local
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    stop_grace_period: 60s
    networks: [front, storage]
    ports: ["${LISTEN:-127.0.0.1}:8443:8443"]
    depends_on:
      postgres: {condition: service_healthy}
      qdrant: {condition: service_started}
      vault: {condition: service_started}
    env_file: .env # Any PARAVENT_* setting. Those below are fixed.
    environment:
      PARAVENT_CA_FILE: /tls/ca.crt
      PARAVENT_DATABASE_URL: postgresql://paravent:${POSTGRES_PASSWORD:?}@postgres/paravent?sslmode=verify-full&sslrootcert=/tls/ca.crt
      PARAVENT_QDRANT_URL: https://qdrant:6333
      PARAVENT_QDRANT_API_KEY: ${QDRANT_API_KEY:?}
      PARAVENT_VAULT_URL: https://vault:8200
      PARAVENT_VAULT_TOKEN: ${VAULT_TOKEN:-}
    volumes:
      - paravent:/var/lib/paravent
      - ${LEDGER_DIR:-ledger}:/var/lib/paravent-ledger
      - ${BACKUP_DIR:-backups}:/var/lib/paravent-backups
      - ./secrets/paravent:/tls:ro
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx, ssl; httpx.get("https://localhost:8443/ready", verify=ssl.create_default_context(cafile="/tls/ca.crt"), trust_env=False).raise_for_status()
      interval: 30s
      start_period: 120s

  qdrant:
    <<: *service
    image: qdrant/qdrant:v1.21.0
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?}
      QDRANT__SERVICE__ENABLE_TLS: "true"
      QDRANT__TLS__CERT: /tls/qdrant.crt
      QDRANT__TLS__KEY: /tls/qdrant.key
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
      - ./secrets/qdrant:/tls:ro

  postgres:
    <<: *service
    image: postgres:17-bookworm
    command: >-
      -c ssl=on -c ssl_min_protocol_version=TLSv1.3
      -c ssl_cert_file=/tls/postgres.crt -c ssl_key_file=/tls/postgres.key
    environment:
      POSTGRES_USER: paravent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./secrets/postgres:/tls:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, paravent]
      interval: 5s
      retries: 20

  vault:
    <<: *service
    image: hashicorp/vault:2.0
    command: server
    environment:
      SKIP_SETCAP: "true"
      VAULT_ADDR: https://localhost:8200
      VAULT_CACERT: /tls/ca.crt
      # Without generate-root, the unseal keys could not replace the revoked root token.
      VAULT_LOCAL_CONFIG: >-
        {"disable_mlock": true, "enable_unauthenticated_access": ["generate-root"],
         "storage": {"file": {"path": "/vault/file"}},
         "listener": {"tcp": {"address": "0.0.0.0:8200", "tls_min_version": "tls13",
           "tls_cert_file": "/tls/vault.crt", "tls_key_file": "/tls/vault.key"}}}
    volumes:
      - vault:/vault/file
      - ./secrets/vault:/tls:ro

networks:
  front:
  storage:
    internal: true

volumes:
  paravent:
  ledger:
  backups:
  qdrant:
  postgres:
  vault:
