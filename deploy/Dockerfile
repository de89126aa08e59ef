# Built from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.13-slim
WORKDIR /src
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY sitecrawler sitecrawler
RUN pip install --no-cache-dir --constraint requirements.txt ".[scrapyd]" && useradd --create-home sitecrawler
COPY deploy/scrapyd.conf /etc/scrapyd/scrapyd.conf
# A published port arrives on the container's own interface. compose.yaml publishes it on the host's loopback alone.
ENV SCRAPYD_BIND_ADDRESS=0.0.0.0
USER sitecrawler
WORKDIR /home/sitecrawler
CMD ["scrapyd", "--pidfile="]
