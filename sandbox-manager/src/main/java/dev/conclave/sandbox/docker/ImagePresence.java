package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.exception.NotFoundException;
import dev.conclave.sandbox.backend.SandboxException;
import java.util.Map;

/** Asks the engine whether it has an image, and fetches nothing. */
public final class ImagePresence {
    private ImagePresence() {}

    /**
     * Whether the engine that the environment names has it.
     *
     * @throws SandboxException if that is no image's name, or no engine answers
     */
    public static boolean isOnEngine(String image, Map<String, String> environment) {
        var engine = new Engine(environment);
        try (engine) {
            engine.client().inspectImageCmd(ImageName.checked(image)).exec();
            return true;
        } catch (NotFoundException e) {
            return false;
        } catch (RuntimeException e) {
            throw new SandboxException(
                    e instanceof IllegalArgumentException ? Engine.reason(e) : engine.unreachable(e), e);
        }
    }
}
