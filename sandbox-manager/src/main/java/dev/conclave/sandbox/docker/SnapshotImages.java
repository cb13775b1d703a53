package dev.conclave.sandbox.docker;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.model.Image;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of containers that have ended, kept as images. The engine then makes each copy in its own cheapest way, and
 * needs no path of the manager's, which may itself be in a container. An image inherits its container's node label.
 */
final class SnapshotImages {
    static final String REPOSITORY = "conclave-snapshot";

    private static final Logger LOG = LoggerFactory.getLogger(SnapshotImages.class);

    private final Engine engine;
    private final String node;

    /** By tag, which is known before the image exists, so that a sweep never meets one that is being made. */
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    SnapshotImages(Engine engine, String node) {
        this.engine = engine;
        this.node = node;
    }

    /** Returns the tag of the new image. */
    String commit(String container) {
        requireNoVolumeOfImage(container);
        String tag = Machine.newSandboxName();
        held.add(tag);
        try {
            engine.client()
                    .commitCmd(container)
                    .withRepository(REPOSITORY)
                    .withTag(tag)
                    .exec();
            return tag;
        } catch (RuntimeException e) {
            held.remove(tag);
            throw new SandboxException("The engine could not keep a container as an image: " + Engine.reason(e), e);
        }
    }

    static String nameOf(String tag) {
        return REPOSITORY + ":" + tag;
    }

    void remove(String tag) {
        try {
            engine.client().removeImageCmd(nameOf(tag)).withNoPrune(true).exec();
        } catch (RuntimeException e) {
            // A container that an earlier manager started may still use it.
            LOG.atDebug()
                    .addKeyValue("image", nameOf(tag))
                    .addKeyValue("cause", Engine.reason(e))
                    .log("Could not remove an image, and will try again");
        }
        held.remove(tag);
    }

    /** A commit leaves out what is in a volume, and an image may declare one at the workspace or the home. */
    private void requireNoVolumeOfImage(String container) {
        var mounts = engine.client().inspectContainerCmd(container).exec().getMounts();
        for (InspectContainerResponse.Mount mount : requireNonNull(mounts)) {
            Path target = Path.of(requireNonNull(mount.getDestination()).getPath());
            if (Stream.of(Layout.WORKSPACE, Layout.HOME)
                    .map(Path::of)
                    .anyMatch(own -> own.startsWith(target) || target.startsWith(own))) {
                throw new SandboxException("The image has a volume at " + target + ".");
            }
        }
    }

    void sweep() {
        engine.client().listImagesCmd().withLabelFilter(Map.of(DockerBackend.NODE_LABEL, node)).exec().stream()
                .map(Image::getRepoTags)
                .flatMap(names -> names == null ? Stream.empty() : Stream.of(names))
                // Podman puts a registry's name before it.
                .filter(name -> ("/" + name).contains("/" + nameOf("")))
                .map(name -> name.substring(name.lastIndexOf(':') + 1))
                .filter(tag -> !held.contains(tag))
                .forEach(this::remove);
    }
}
