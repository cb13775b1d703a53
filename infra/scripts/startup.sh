# shellcheck shell=bash
# What the launcher and make-startup-caches share. Sourced, never run.

# Usage: prepare_startup JDK PRODUCT client|server
# Sets 'program' to the JVM's arguments that name the program, and 'cache' to its AOT cache, which may not exist.
# The name holds a checksum of the JDK and the jars, so no JVM is ever given the cache of another build.
# shellcheck disable=SC2034 # The caller reads both.
prepare_startup() {
  local jdk=$1 product=$2 role=$3 jars key
  if [ "$role" = client ]; then
    # A JVM opens every jar on its class path as soon as it looks for something that none has.
    jars=("$product"/lib/{picocli,cli,client,sandbox-protocol,snakeyaml,commonmark,commonmark-ext-gfm-tables}-[0-9]*.jar "$product"/lib/jackson-core-3*.jar)
    local IFS=:
    # Picocli's classes have too old a format for the cache, and the boot loader is the quickest to read them.
    # No option needs its converters for java.sql and java.time, which it would look up one by one.
    program=("-Xbootclasspath/a:${jars[0]}" '-Dpicocli.converters.excludes=java.sql.*,java.time.*'
      --class-path "${jars[*]:1}" dev.conclave.cli.Main)
  else
    jars=("$product/conclave.jar" "$product"/lib/*.jar)
    program=(-jar "$product/conclave.jar")
  fi
  # Sizes and whole seconds survive an archive, and the paths are left out, so an installation may be moved.
  key="$(stat --dereference --format '%s %Y' "$jdk/lib/modules" "$jdk/lib/server/libjvm.so" "${jars[@]}" |
    LC_ALL=C sort | cksum)"
  cache="${product%/*}/startup/$role-${key%% *}.aot"
}
