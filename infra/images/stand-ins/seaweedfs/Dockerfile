# For tests on an engine that cannot pull chrislusf/seaweedfs. It has the program, which infra/scripts/test-images puts
# beside this file, on the PATH.
ARG BASE=conclave-test-base:1
FROM ${BASE}
COPY weed /usr/bin/
