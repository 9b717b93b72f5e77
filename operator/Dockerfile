# From the repository's root: npm run build && docker build -f operator/Dockerfile .
ARG BASE=docker.io/library/node:24-alpine
FROM ${BASE}

COPY dist/operator.mjs /app/operator.mjs

# Numeric, so that the kubelet can verify runAsNonRoot.
USER 1000:1000
EXPOSE 8080
# The Kubernetes client loads the deprecated punycode module, and that warning would be a log line that is not JSON.
# On a busy node the scavenger's threads mostly wait for each other, and a memory limit would make it run too often.
# Left alone, the heap grows to as much as four times what is in use before it is collected.
# The work comes in bursts, in which TurboFan's compiling costs more than it saves. Maglev still optimises.
ENTRYPOINT ["node", "--disable-warning=DEP0040", "--no-parallel-scavenge", "--min-semi-space-size=4", "--max-semi-space-size=4", "--heap-growing-percent=20", "--no-turbofan", "/app/operator.mjs"]
