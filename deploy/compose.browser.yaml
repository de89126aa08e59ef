# Adds Chromium: docker compose -f deploy/compose.yaml -f deploy/compose.browser.yaml up --build
services:
  scrapyd:
    build:
      args: {BROWSER: "1"}
    # Chromium's sandbox makes namespaces, which Docker's default seccomp profile allows only with this capability.
    # The jobs do not run as root, so they do not hold it, and no-new-privileges keeps them from gaining it.
    cap_add: [SYS_ADMIN]
    security_opt: ["no-new-privileges:true"]
