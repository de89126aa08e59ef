x-crawler: &crawler
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  environment: &environment
    REDIS_URL: redis://redis:6379/0
    # scrapyd runs any code that is sent to it, and other containers can reach it, so it must have a login.
    SCRAPYD_USERNAME: ${SCRAPYD_USERNAME:?choose a user name for scrapyd}
    SCRAPYD_PASSWORD: ${SCRAPYD_PASSWORD:?choose a password for scrapyd}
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
    environment:
      <<: *environment
      # The schedule and the published port both arrive on the container's own interface.
      SCRAPYD_BIND_ADDRESS: 0.0.0.0
    ports: ["127.0.0.1:6800:6800"]
    volumes: [home:/home/sitecrawler]

  schedule:
    <<: *crawler
    depends_on: [redis, scrapyd]
    # A site remembers the host that schedules it, so the name must outlast the container.
    hostname: schedule
    environment:
      <<: *environment
      # Looked up at each call, so scrapyd is found again after it restarts.
      SITECRAWLER_SCRAPYD: http://scrapyd:6800
    command: [sitecrawler, schedule, /etc/sitecrawler/sites.toml, --loop]
    volumes: [home:/home/sitecrawler, ./sites.toml:/etc/sitecrawler/sites.toml:ro]

volumes:
  redis:
  home:
