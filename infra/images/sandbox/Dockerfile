# The default image of a sandbox. `conclave image build` builds it; any Debian or Ubuntu image will do as the base.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# The JDK's packages fail to install without the folder for manual pages, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates curl default-jdk-headless gh git git-lfs jq make maven nodejs npm procps \
        python-is-python3 python3 python3-pip python3-venv ripgrep unzip \
    && rm -rf /var/lib/apt/lists/*

# Debian's gh is years old. It stays where github.com cannot be reached, since the gateway serves both.
ARG GH_VERSION=2.102.0
RUN if curl -fsSL --connect-timeout 20 -o /tmp/gh.deb \
        "https://github.com/cli/cli/releases/download/v${GH_VERSION}/gh_${GH_VERSION}_linux_$(dpkg --print-architecture).deb"; \
    then dpkg --install /tmp/gh.deb && rm /tmp/gh.deb; \
    else echo "gh ${GH_VERSION} could not be downloaded, so the image keeps the distribution's own." >&2; fi

# Claude Code may not be redistributed, so each user's own build installs it.
ARG CLAUDE_CODE_VERSION=2.1.358
ARG CODEX_VERSION=0.177.3
# Further npm packages, such as opencode-ai or @google/gemini-cli.
ARG MORE_AGENTS=""
RUN npm install --global --no-audit --no-fund \
        "@anthropic-ai/claude-code@${CLAUDE_CODE_VERSION}" "@openai/codex@${CODEX_VERSION}" ${MORE_AGENTS} \
    && npm cache clean --force

# A sandbox is thrown away, so pip need not guard the system's Python. Without root it installs into the home.
ENV LANG=C.UTF-8 \
    PIP_BREAK_SYSTEM_PACKAGES=1 \
    PATH=${PATH}:/home/agent/.local/bin
