# From the repository's root: npm run build && docker build -f runner/Dockerfile .
ARG BASE=docker.io/library/node:24-alpine
FROM ${BASE}

COPY --chmod=755 dist/run-job.cjs /usr/local/bin/run-job

# Numeric, so that the kubelet can verify runAsNonRoot. Set before WORKDIR, so that the user owns the directory.
USER 1000:1000
WORKDIR /app
ENTRYPOINT ["run-job"]
