package dev.conclave.sandbox.e2b;

import dev.conclave.kit.document.Value;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendFactory;
import java.util.Set;

/** Makes the E2B backend from its section of the configuration. */
public final class E2bFactory implements BackendFactory {
    @Override
    public Backend create(Context context) {
        E2bSettings settings = context.configuration().read(Set.of(E2bSettings.SECTION), E2bSettings::read);
        return new E2bBackend(context.machine(), settings, context.configuration(), context.keyVariable());
    }

    @Override
    public void checkSettings(Value root) {
        var _ = E2bSettings.read(root);
    }
}
