# The image of all six services, which compose.yaml builds from the root of the checkout.
ARG JDK=eclipse-temurin:25-jdk-noble
ARG BASE=debian:bookworm-slim

# All but the program. The tests build this stage, and add the program that they have already built.
FROM ${BASE} AS base
RUN useradd --uid 65532 --user-group --no-log-init --home-dir /var/lib/conclave --shell /usr/sbin/nologin conclave \
    && install --directory --owner conclave --group conclave --mode 700 /var/lib/conclave
COPY infra/images/conclave /opt/container
RUN chmod -R a+rX /opt/container
ENV PATH=/opt/conclave/bin:/opt/container/bin:${PATH} \
    LANG=C.UTF-8 \
    CONCLAVE_HOME=/var/lib/conclave \
    CONCLAVE_CONFIG=/var/lib/conclave/config/services.yaml
USER conclave
CMD ["conclave", "--help"]

FROM ${JDK} AS build
WORKDIR /src
COPY . .
RUN STARTUP_CACHES=no ./mvnw --batch-mode --no-transfer-progress package -Dmaven.test.skip=true \
        --projects standalone --also-make \
    && chmod -R a+rX . \
    && install --directory --owner nobody target /out
# The start-up caches come from a trial run, whose Postgres cannot start as root in a container.
USER nobody
RUN infra/scripts/package tree /out/conclave

FROM base
COPY --from=build --chown=root:root /out/conclave /opt/conclave
