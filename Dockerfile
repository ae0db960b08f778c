FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY guard guard
COPY adapters adapters
COPY evalsuite evalsuite
COPY policies policies
RUN python -m venv /opt/sixrail && /opt/sixrail/bin/pip install --no-cache-dir ".[otlp,postgres,uvloop]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/sixrail --shell /usr/sbin/nologin sixrail
COPY --from=build /opt/sixrail /opt/sixrail
# Listening beyond loopback makes the gateway refuse to start without SIXRAIL_API_KEY.
ENV PATH=/opt/sixrail/bin:$PATH PYTHONUNBUFFERED=1 SIXRAIL_HOST=0.0.0.0
USER 10001
WORKDIR /var/lib/sixrail
EXPOSE 8600
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8600, timeout=4); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["sixrail"]
CMD ["serve"]
