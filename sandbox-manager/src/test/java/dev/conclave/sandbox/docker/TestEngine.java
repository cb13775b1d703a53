package dev.conclave.sandbox.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.BuildImageResultCallback;
import com.github.dockerjava.api.model.Container;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.testing.TestTools;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tests' own way to the engine, which may be shared with others. It removes the images that it made. */
public final class TestEngine implements AutoCloseable {
    private final Engine engine = new Engine(environment());
    private final Deque<String> images = new ArrayDeque<>();

    public static Map<String, String> environment() {
        return Map.of("DOCKER_HOST", TestTools.dockerHost());
    }

    /** The name of an image that the engine fails to pull without leaving its own loopback. */
    public static String unpullable() {
        return "127.0.0.1:1/missing";
    }

    public DockerClient client() {
        return engine.client();
    }

    public List<String> containersOf(String node) {
        return client()
                .listContainersCmd()
                .withShowAll(true)
                .withLabelFilter(Map.of(DockerBackend.NODE_LABEL, node))
                .exec()
                .stream()
                .map(Container::getId)
                .toList();
    }

    /** The test image with further steps. */
    public String imageWith(String steps) {
        String name = newImageName();
        byte[] dockerfile = ("FROM " + TestTools.image() + "\n" + steps).getBytes(UTF_8);
        client().buildImageCmd(new Archive().file("Dockerfile", dockerfile).finish())
                .withTags(Set.of(name))
                .withNetworkMode("none")
                .withForcerm(true)
                .exec(new BuildImageResultCallback())
                .awaitImageId();
        return name;
    }

    public String newImageName() {
        images.push(Machine.newSandboxName());
        return images.peek();
    }

    @Override
    public void close() {
        images.forEach(image -> client().removeImageCmd(image).withForce(true).exec());
        engine.close();
    }
}
