# Uncircle on PostgreSQL. Its settings go in .env beside this file: see docs/operations.md.
name: uncircle

services:
  uncircle:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      UNCIRCLE_DATABASE_URL: postgresql://uncircle@database/uncircle
      # Apart from the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - home:/data
      - ./uncircle.toml:/etc/uncircle/uncircle.toml:ro
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: uncircle
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that creates the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, uncircle]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  home:
  database:
