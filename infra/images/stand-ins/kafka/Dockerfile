# For tests on an engine that cannot pull apache/kafka. It has that image's paths, user id and command, and runs the
# Kafka jars of the product, among them the class with which that image reads its variables.
ARG PRODUCT=conclave-test-product
FROM ${PRODUCT}
USER root
COPY run logback.xml /etc/kafka/docker/
RUN useradd --uid 1000 --no-log-init appuser \
    && install --directory --owner appuser /var/lib/kafka/data /mnt/shared/config /opt/kafka/config \
    && chmod -R a+rX /etc/kafka
USER appuser
EXPOSE 9092
CMD ["/etc/kafka/docker/run"]
