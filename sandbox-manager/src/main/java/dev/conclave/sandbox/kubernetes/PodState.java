package dev.conclave.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a pod's status means for its sandbox. */
sealed interface PodState {
    /** {@code reason} is null while nothing is in its way. */
    record Pending(@Nullable String reason) implements PodState {}

    /** An image cannot be had. {@code lasting} says that waiting will not help. */
    record ImageFault(String reason, boolean lasting) implements PodState {}

    record Running() implements PodState {}

    /** Its main process has ended by itself, or by its memory limit. */
    record Exited(int code, boolean outOfMemory, String output) implements PodState {}

    /** The cluster has taken it away: an eviction, a preemption, a lost node or somebody's deletion. */
    record Displaced(String reason) implements PodState {}

    /** It failed for a cause that another pod would meet as well. */
    record Broken(String reason) implements PodState {}

    static PodState of(Pod pod) {
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Optional<PodCondition> disruption = condition(status, "DisruptionTarget", "True");
        Optional<ContainerStateTerminated> end = states(status.getContainerStatuses(), ContainerState::getTerminated)
                .findFirst();
        if (disruption.isPresent()) {
            return new Displaced(
                    "The cluster took the agent's pod away (" + disruption.get().getReason() + "). "
                            + requireNonNullElse(disruption.get().getMessage(), ""));
        }
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return new Displaced("The agent's pod was deleted.");
        }
        // An eviction for the node's sake has the condition above. This one is for the pod's own files.
        if ("Evicted".equals(status.getReason())) {
            return new Broken("The agent was stopped for its files: " + status.getMessage()
                    + " Raise limits.workspace_bytes to allow more.");
        }
        if ("Failed".equals(status.getPhase()) && status.getReason() != null) {
            return new Displaced(
                    "The node turned the agent's pod away (" + status.getReason() + "). " + status.getMessage());
        }
        if (end.isPresent()) {
            // The reason stays OOMKilled also when only a child was killed, and the main process went on.
            return "StartError".equals(end.get().getReason())
                    ? new Broken("The pod could not start. Its image needs /bin/sh and glibc. "
                            + end.get().getMessage())
                    : new Exited(
                            end.get().getExitCode(),
                            end.get().getExitCode() == 137
                                    && "OOMKilled".equals(end.get().getReason()),
                            requireNonNullElse(end.get().getMessage(), "").strip());
        }
        return states(status.getContainerStatuses(), ContainerState::getRunning)
                        .findAny()
                        .isPresent()
                ? new Running()
                : beforeStart(status);
    }

    private static PodState beforeStart(PodStatus status) {
        if (states(status.getInitContainerStatuses(), ContainerState::getTerminated)
                .anyMatch(end -> end.getExitCode() != 0)) {
            return new Broken(
                    "The worker could not be copied into the pod. kubernetes.runtime_image must be Conclave's own image.");
        }
        for (ContainerStatus container : Stream.concat(
                        status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                .toList()) {
            ContainerStateWaiting waiting =
                    container.getState() == null ? null : container.getState().getWaiting();
            if (waiting != null
                    && waiting.getReason() != null
                    && waiting.getReason().contains("Image")) {
                String said = requireNonNullElse(waiting.getMessage(), waiting.getReason());
                return new ImageFault(
                        "The cluster cannot get the image " + container.getImage() + ": " + said,
                        waiting.getReason().equals("InvalidImageName")
                                || said.matches("(?is).*(not found|denied|unauthorized).*"));
            }
        }
        return new Pending(condition(status, "PodScheduled", "False")
                .map(why -> "The pod waits for a node. " + why.getMessage())
                .orElse(null));
    }

    private static Optional<PodCondition> condition(PodStatus status, String type, String value) {
        return status.getConditions().stream()
                .filter(one -> type.equals(one.getType()) && value.equals(one.getStatus()))
                .findFirst();
    }

    private static <T> Stream<T> states(List<ContainerStatus> containers, Function<ContainerState, @Nullable T> part) {
        return containers.stream()
                .flatMap(container -> Stream.ofNullable(container.getState()))
                .flatMap(state -> Stream.ofNullable(part.apply(state)));
    }
}
