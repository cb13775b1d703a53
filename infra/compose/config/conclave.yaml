# The configuration of the services under compose: see docs/reference/configuration.md. Every service can read this file, so
# write a secret as ${NAME}, and put its value into SERVICE/secrets.yaml beside it, such as gateway/secrets.yaml.
# After a change: docker compose up --detach --force-recreate

logging: {level: info}

# With `docker compose --profile registry up`:
# schema_registry: {url: "http://schema-registry:8081"}
