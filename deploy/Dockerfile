# Built from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.13-slim
# With --build-arg BROWSER=1, the image also has Chromium, for sites that need JavaScript.
ARG BROWSER=
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr ${BROWSER:+chromium-headless-shell} \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY sitecrawler sitecrawler
RUN pip install --no-cache-dir --constraint requirements.txt ".[scrapyd${BROWSER:+,browser}]" \
    && useradd --create-home sitecrawler
COPY deploy/scrapyd.conf /etc/scrapyd/scrapyd.conf
USER sitecrawler
WORKDIR /home/sitecrawler
CMD ["scrapyd", "--pidfile="]
