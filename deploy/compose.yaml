# Course Tutor on one Docker host, behind nginx. docs/operations.md says what to put in .env and in tls/.
name: course-tutor

x-app: &app
  build: ..
  init: true
  env_file: .env
  environment:
    TUTOR_URL: ${TUTOR_URL:?set it in .env}
    TUTOR_SECRET_KEY: ${TUTOR_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgresql://tutor:${POSTGRES_PASSWORD:?set it in .env}@postgres/tutor
    REDIS_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@valkey/0
    TUTOR_TRUSTED_PROXIES: 172.30.77.0/24
  volumes:
    - data:/data
    - cache:/cache

x-process: &process
  <<: *app
  restart: unless-stopped
  depends_on:
    prepare:
      condition: service_completed_successfully

services:
  prepare:
    <<: *app
    command: [prepare]
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_started

  web:
    <<: *process
    command: [serve, --only, web, --host, 0.0.0.0]
    stop_grace_period: 130s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *process
    command: [serve, --only, worker]

  scheduler:
    <<: *process
    command: [serve, --only, scheduler]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command:
      - --shared_buffers=256MB
      - --maintenance_work_mem=256MB
      - --random_page_cost=1.1
      - --jit=off
      - --max_locks_per_transaction=2048
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    shm_size: 512m
    environment:
      POSTGRES_USER: tutor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tutor]
      interval: 5s

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --requirepass, "${VALKEY_PASSWORD}"]

  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      web:
        condition: service_healthy
        restart: true

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.77.0/24

volumes:
  data:
  cache:
  postgres:
