# For tests on an engine that cannot pull postgres:18. It has that image's paths, user id and stop signal, and the
# programs of the embedded Postgres, which infra/scripts/test-images puts beside this file.
ARG BASE=conclave-test-base:1
FROM ${BASE}
ADD postgres.txz /usr/local/
COPY entrypoint pg_isready /usr/local/bin/
RUN useradd --uid 999 --no-log-init postgres \
    && install --directory --owner postgres /var/lib/postgresql /docker-entrypoint-initdb.d \
    && chmod -R a+rX /usr/local
ENV PGDATA=/var/lib/postgresql/18/docker
USER postgres
STOPSIGNAL SIGINT
CMD ["entrypoint"]
