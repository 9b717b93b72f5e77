# Built by: npm run images. Both images have the same base, and so the same time zone data.
ARG BASE=docker.io/library/node:24.16.0-alpine3.22@sha256:191c9f0080fcbbc6547a85dc0ff7988072214a355aabdc1d2ec55a7dae5eea8a
FROM ${BASE}

COPY --chmod=755 dist/run-job.cjs /usr/local/bin/run-job
COPY dist/proxy-agents.cjs /usr/local/bin/

# Numeric, so that the kubelet can verify runAsNonRoot. Set before WORKDIR, so that the user owns the directory.
USER 1000:1000
WORKDIR /app
ENTRYPOINT ["run-job"]
