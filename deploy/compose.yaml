x-crawler: &crawler
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  environment:
    REDIS_URL: redis://redis:6379/0
    # Without a value, each is passed on from the shell that runs compose.
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    SITECRAWLER_HEADERS:
    SITECRAWLER_MODEL:
    SITECRAWLER_VECTOR_STORE:

services:
  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: [redis:/data]

  scrapyd:
    <<: *crawler
    depends_on: [redis]
    ports: ["127.0.0.1:6800:6800"]
    volumes: [home:/home/sitecrawler]

  schedule:
    <<: *crawler
    # In scrapyd's own network, so that 127.0.0.1:6800 in sites.toml means the same here as on the host.
    network_mode: service:scrapyd
    command: [sitecrawler, schedule, /etc/sitecrawler/sites.toml, --loop]
    volumes: [home:/home/sitecrawler, ./sites.toml:/etc/sitecrawler/sites.toml:ro]

volumes:
  redis:
  home:
