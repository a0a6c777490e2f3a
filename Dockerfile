# The team server. Untested: this file has not been built. See docs/operations.md.
FROM python:3.14-slim

# git and ssh are for mirrors, and the rest for reports as PDF.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[server,pdf]" && rm -rf /source

RUN useradd --create-home --uid 10001 garner && install -d -o garner -m 700 /settings /cache /models
USER garner
ENV GARNER_SERVER_SETTINGS=/settings/server.toml GARNER_HOME=/cache HF_HOME=/models

EXPOSE 4277
ENTRYPOINT ["garner", "server"]
CMD ["run", "--host", "0.0.0.0"]
