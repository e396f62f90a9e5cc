# docs/deployment.md explains the variables, which belong in a file named .env.
name: readroom

x-readroom: &readroom
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    READROOM_URL: ${READROOM_URL:?the address that people will open}
    DATABASE_URL: postgres://readroom:${POSTGRES_PASSWORD:?letters and digits}@postgres/readroom
    REDIS_URL: redis://:${REDIS_PASSWORD:?letters and digits}@redis:6379/0
    TZ: ${TZ:-UTC}
    READROOM_SENTENCE_ENCODER: ${READROOM_SENTENCE_ENCODER:-}
    READROOM_LANGUAGE_MODEL_URL: ${READROOM_LANGUAGE_MODEL_URL:-}
    READROOM_LANGUAGE_MODEL_NAME: ${READROOM_LANGUAGE_MODEL_NAME:-}
    READROOM_LANGUAGE_MODEL_KEY: ${READROOM_LANGUAGE_MODEL_KEY:-}
    READROOM_LANGUAGE_MODEL_REQUESTS: ${READROOM_LANGUAGE_MODEL_REQUESTS:-}
    READROOM_LANGUAGE_MODEL_TIMEOUT: ${READROOM_LANGUAGE_MODEL_TIMEOUT:-}
    READROOM_LANGUAGE_MODEL_PRICE: ${READROOM_LANGUAGE_MODEL_PRICE:-}
    READROOM_DICOMWEB_URL: ${READROOM_DICOMWEB_URL:-}
    READROOM_DICOMWEB_USERNAME: ${READROOM_DICOMWEB_USERNAME:-}
    READROOM_DICOMWEB_PASSWORD: ${READROOM_DICOMWEB_PASSWORD:-}
    READROOM_DICOMWEB_TOKEN: ${READROOM_DICOMWEB_TOKEN:-}
    READROOM_DICOMWEB_TOKEN_FILE: ${READROOM_DICOMWEB_TOKEN_FILE:-}
    READROOM_DICOMWEB_CA_FILE: ${READROOM_DICOMWEB_CA_FILE:-}
    READROOM_DICOMWEB_REQUESTS: ${READROOM_DICOMWEB_REQUESTS:-}
    READROOM_DICOMWEB_RATE: ${READROOM_DICOMWEB_RATE:-}
    READROOM_DICOMWEB_HOURS: ${READROOM_DICOMWEB_HOURS:-}
    READROOM_DICOMWEB_TIMEOUT: ${READROOM_DICOMWEB_TIMEOUT:-}
    READROOM_PASSWORDS: ${READROOM_PASSWORDS:-}
    READROOM_OIDC_ISSUER: ${READROOM_OIDC_ISSUER:-}
    READROOM_OIDC_CLIENT_ID: ${READROOM_OIDC_CLIENT_ID:-}
    READROOM_OIDC_CLIENT_SECRET: ${READROOM_OIDC_CLIENT_SECRET:-}
    READROOM_OIDC_CA_FILE: ${READROOM_OIDC_CA_FILE:-}
    READROOM_OIDC_NAME: ${READROOM_OIDC_NAME:-}
    READROOM_OIDC_SCOPES: ${READROOM_OIDC_SCOPES:-}
    READROOM_OIDC_GROUPS_CLAIM: ${READROOM_OIDC_GROUPS_CLAIM:-}
    READROOM_OIDC_ROLES: ${READROOM_OIDC_ROLES:-}
    READROOM_OIDC_SESSION_HOURS: ${READROOM_OIDC_SESSION_HOURS:-}
  volumes:
    - home:/data
    # For the files that the *_FILE variables name, such as /secrets/hospital-ca.pem.
    - ${READROOM_SECRETS_DIR:-./secrets}:/secrets:ro
    - ${READROOM_IMPORT_DIR:?the folder to import from}:/import:ro

x-background: &background
  <<: *readroom
  depends_on:
    web: {condition: service_healthy}
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 1m

services:
  web:
    <<: *readroom
    command: [readroom, serve, --web-only, --host, 0.0.0.0]
    ports: ["${READROOM_PUBLISH:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 15s
      start_period: 10m

  scheduler:
    <<: *background
    command: [readroom, scheduler, --alive-file, /tmp/alive]

  # It trains too, so that a site without a GPU can. Beside gpu-worker, set CPU_WORKER_QUEUES=cpu.
  cpu-worker:
    <<: *background
    command: [readroom, worker, --queues, "${CPU_WORKER_QUEUES:-cpu,gpu}", --alive-file, /tmp/alive]

  gpu-worker:
    <<: *background
    profiles: [gpu]
    command: [readroom, worker, --queues, gpu, --alive-file, /tmp/alive]
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  postgres:
    image: postgres:15-bookworm
    user: postgres
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=2GB, -c, work_mem=64MB, -c, max_wal_size=8GB,
              -c, random_page_cost=1.1, -c, jit=off, -c, log_error_verbosity=terse,
              -c, log_min_error_statement=panic]
    shm_size: 1gb
    environment:
      POSTGRES_USER: readroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?letters and digits}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, readroom]
      interval: 10s

  # It keeps nothing: a message only wakes a worker.
  redis:
    image: redis:7.0-bookworm
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?letters and digits}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?letters and digits}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 10s

  # For a PACS that only speaks C-STORE: see docs/pacs.md. It holds images with their identity.
  orthanc:
    profiles: [orthanc]
    build:
      dockerfile_inline: |
        FROM debian:bookworm-slim
        RUN apt-get update \
          && apt-get install -y --no-install-recommends curl orthanc orthanc-dicomweb \
          && rm -rf /var/lib/apt/lists/*
    user: orthanc
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    command: [sh, -c, ': "$${READROOM_DICOMWEB_PASSWORD:?letters and digits}"; exec Orthanc /orthanc.json']
    environment:
      READROOM_DICOMWEB_USERNAME: ${READROOM_DICOMWEB_USERNAME:-}
      READROOM_DICOMWEB_PASSWORD: ${READROOM_DICOMWEB_PASSWORD:-}
    configs: [{source: orthanc, target: /orthanc.json}]
    ports: ["${ORTHANC_PUBLISH:-127.0.0.1:4242}:4242"]
    volumes: ["orthanc:/var/lib/orthanc"]
    healthcheck:
      test: [CMD, curl, --silent, --output, /dev/null, "http://127.0.0.1:8042/system"]
      interval: 30s

configs:
  orthanc:
    content: |
      {
        "StorageDirectory": "/var/lib/orthanc/store",
        "Plugins": ["/usr/share/orthanc/plugins/libOrthancDicomWeb.so"],
        "DicomAet": "READROOM",
        "DicomCheckCalledAet": true,
        "RemoteAccessAllowed": true,
        "AuthenticationEnabled": true,
        "RegisteredUsers": {"$${READROOM_DICOMWEB_USERNAME}": "$${READROOM_DICOMWEB_PASSWORD}"},
        "DicomWeb": {"Enable": true, "Root": "/dicom-web/"}
      }

volumes:
  home:
  database:
  orthanc:
