# The default image with what the built-in agent's browser tool needs. After `conclave image build`:
#   docker build --tag conclave-browser infra/images/browser
ARG BASE=conclave-sandbox
# Playwright needs Node 20, and Debian 12 has 18.
ARG NODE=node:22-bookworm-slim

FROM ${NODE} AS node

FROM ${BASE}
COPY --from=node /usr/local/bin/node /usr/local/bin/node

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji npm \
    && rm -rf /var/lib/apt/lists/*

ARG PLAYWRIGHT_VERSION=1.64.1
RUN npm install --global --no-audit --no-fund "playwright-core@${PLAYWRIGHT_VERSION}" \
    && npm cache clean --force \
    && playwright-core --version \
    && chromium --version
