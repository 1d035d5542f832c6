# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && node scripts/keep-on-demand.js && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# The sandbox, and what the checks of generated programs start inside it.
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap util-linux tini ca-certificates curl git \
      python3 python3-pip python3-tk xvfb xdotool chromium \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node /data
COPY --from=build /app /app
USER node
WORKDIR /data
ENV SUREFOOT_HOME=/data
EXPOSE 9464
HEALTHCHECK --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:9464/readyz"]
ENTRYPOINT ["tini", "--", "node", "/app/bin/surefoot.js"]
CMD ["worker", "--host", "0.0.0.0"]
