package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.model.Info;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What an engine says of itself. */
record EngineFacts(String version, int cpus, List<String> unenforced, boolean selinux) {
    private static final Map<String, String> LIMIT_BY_ABILITY =
            Map.of("MemoryLimit", "memory_mb", "CpuCfsQuota", "cpus", "PidsLimit", "processes");

    static EngineFacts of(Info info) {
        return new EngineFacts(
                String.valueOf(info.getServerVersion()),
                Math.max(1, Objects.requireNonNullElse(info.getNCPU(), 1)),
                Stream.concat(
                                LIMIT_BY_ABILITY.entrySet().stream()
                                        .filter(limit -> Objects.equals(
                                                info.getRawValues().get(limit.getKey()), false))
                                        .map(Map.Entry::getValue),
                                Stream.of("workspace_bytes"))
                        .sorted()
                        .toList(),
                Objects.requireNonNullElse(info.getSecurityOptions(), List.<String>of()).stream()
                        .anyMatch(option -> option.contains("name=selinux")));
    }
}
