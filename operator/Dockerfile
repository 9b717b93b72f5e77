# From the repository's root: npm run build && docker build -f operator/Dockerfile .
ARG BASE=docker.io/library/node:24-alpine
FROM ${BASE}

COPY dist/operator.mjs /app/operator.mjs

# Numeric, so that the kubelet can verify runAsNonRoot.
USER 1000:1000
EXPOSE 8080
# The Kubernetes client loads the deprecated punycode module, and that warning would be a log line that is not JSON.
# On a busy node the scavenger's threads mostly wait for each other, and a memory limit would make it run too often.
ENTRYPOINT ["node", "--disable-warning=DEP0040", "--no-parallel-scavenge", "--min-semi-space-size=4", "--max-semi-space-size=4", "/app/operator.mjs"]
