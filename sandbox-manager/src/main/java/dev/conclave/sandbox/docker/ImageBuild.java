package dev.conclave.sandbox.docker;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.BuildImageCmd;
import com.github.dockerjava.api.model.BuildResponseItem;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A build of the default sandbox image, from the Dockerfile in this jar.
 *
 * @param base the image to start from; null for the Dockerfile's own
 * @param tag the name of the result
 * @param arguments further build arguments
 * @param network the network of the build's steps, such as {@code host}; null for the engine's usual one
 */
public record ImageBuild(
        @Nullable String base,
        String tag,
        Map<String, String> arguments,
        @Nullable String network) {
    public static final String DEFAULT_TAG = "conclave-sandbox";

    static final ImageBuild DEFAULT = new ImageBuild(null, DEFAULT_TAG, Map.of(), null);

    /**
     * Builds it on the engine that the environment names.
     *
     * @param progress gets each line of the build's output, free of control characters
     * @return the id of the image
     * @throws SandboxException with the cause and the fix
     */
    public String run(Map<String, String> environment, Consumer<String> progress) {
        try (var engine = new Engine(environment)) {
            try {
                engine.client().pingCmd().exec();
            } catch (RuntimeException e) {
                throw new SandboxException(engine.unreachable(e), e);
            }
            return run(engine, progress);
        }
    }

    String run(Engine engine, Consumer<String> progress) {
        try (InputStream dockerfile = requireNonNull(ImageBuild.class.getResourceAsStream("Dockerfile"));
                var transfer = new Transfer<BuildResponseItem>(progress)) {
            BuildImageCmd build = engine.client()
                    .buildImageCmd(new Archive()
                            .file("Dockerfile", dockerfile.readAllBytes())
                            .finish())
                    .withTags(Set.of(tag))
                    .withForcerm(true);
            arguments.forEach(build::withBuildArg);
            if (base != null) {
                build.withBuildArg("BASE", base);
            }
            if (network != null) {
                build.withNetworkMode(network);
            }
            build.exec(transfer).await();
            return requireNonNull(engine.client().inspectImageCmd(tag).exec().getId());
        } catch (IOException | InterruptedException | RuntimeException e) {
            // The engine's account comes last, since it is long and a run's progress shows only the start.
            throw new SandboxException(
                    "The image " + tag + " could not be built. It needs its base image and the registries of apt and"
                            + " npm; `conclave image build` takes --base, --build-arg and --network.\n"
                            + Engine.reason(e),
                    e);
        }
    }
}
