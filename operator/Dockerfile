# Built by: npm run images. Both images have the same base, and so the same time zone data.
ARG BASE=docker.io/library/node:24.16.0-alpine3.22@sha256:191c9f0080fcbbc6547a85dc0ff7988072214a355aabdc1d2ec55a7dae5eea8a
FROM ${BASE}

# The chart runs cronward-server from this image too, with the command: node /app/server.mjs
COPY dist/operator.mjs dist/operator-main.mjs dist/operator-archive.mjs dist/archive-contract.mjs \
  dist/server.mjs dist/server-main.mjs dist/dashboard.js dist/dashboard.css /app/

# Numeric, so that the kubelet can verify runAsNonRoot.
USER 1000:1000
EXPOSE 8080 8081
# On a busy node the scavenger's threads mostly wait for each other, and a memory limit would make it run too often.
# Left alone, the heap grows to as much as four times what is in use before it is collected.
# The work comes in bursts, in which TurboFan's compiling costs more than it saves. Maglev still optimises.
ENTRYPOINT ["node", "--no-parallel-scavenge", "--min-semi-space-size=4", "--max-semi-space-size=4", "--heap-growing-percent=20", "--no-turbofan", "/app/operator.mjs"]
