package dev.conclave.sandbox.e2b;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.schemas.BackendState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One of E2B's micro-VMs for each sandbox, from the template that the spec has as its image. They outlive the manager
 * by a lease, and are found again by their metadata. Without a key and a {@code tls} section it calls nobody.
 */
final class E2bBackend implements Backend {
    static final String ALIAS = BackendKind.E2B.alias();

    /** The template fixes the processors, the disk and the most memory, and its user has sudo. */
    private static final List<String> UNENFORCED =
            List.of("mounts", "user", "memory_mb", "cpus", "processes", "workspace_bytes");

    private final String node;
    private final E2bSettings settings;
    private final Configuration configuration;
    private final Supplier<String> keyVariable;
    private final @Nullable TlsSettings tls;
    private final E2bHttp wire = new E2bHttp();
    private final ControlPlane api;
    private final RuntimeArchive runtime;

    /** By name, which is known before the sandbox exists, so that a sweep never meets one that is being started. */
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    private final AtomicBoolean closed = new AtomicBoolean();

    /** {@code keyVariable} gives the backend's {@code api_key_env} as it is now. */
    E2bBackend(Machine machine, E2bSettings settings, Configuration configuration, Supplier<String> keyVariable) {
        this.node = machine.node();
        this.settings = settings;
        this.configuration = configuration;
        this.keyVariable = keyVariable;
        tls = TlsSettings.of(configuration).orElse(null);
        api = new ControlPlane(wire, settings, this::key);
        runtime = new RuntimeArchive(machine.runtime(), machine.scratch().resolve(ALIAS));
    }

    @Override
    public String alias() {
        return ALIAS;
    }

    @Override
    public BackendState probe() {
        var state = BackendState.newBuilder().setAlias(ALIAS).setUnenforced(UNENFORCED);
        try {
            var _ = key();
            String address = wayBack().address().getHostAddress();
            api.check(node);
            return state.setReady(true)
                    .setDetail(settings.apiUrl().getAuthority() + ", with egress to " + address + " only")
                    .build();
        } catch (RuntimeException e) {
            return state.setDetail(SandboxException.reason(e)).build();
        }
    }

    @Override
    public String runtimeFolder() {
        return Layout.RUNTIME;
    }

    @Override
    public Sandbox start(SandboxLaunch launch) {
        String name = Machine.newSandboxName();
        String template = launch.spec().getImage();
        Vm vm = null;
        held.add(name);
        try {
            CallbackAddress callback = wayBack();
            Path archive = runtime.file();
            vm = api.create(template, node, name, callback.address());
            var keeper = new LauncherScript(new Envd(wire, settings, vm));
            keeper.start(archive, launch, callback.variables());
            return hold(name, vm, keeper, new Sandbox.Image(template, vm.template()));
        } catch (IOException | RuntimeException e) {
            if (vm != null) {
                E2bSandbox.killOrLog(api, vm.id());
            }
            held.remove(name);
            throw new SandboxException(
                    "No sandbox could be started from the E2B template " + template + ": " + SandboxException.reason(e),
                    e);
        }
    }

    @Override
    public Optional<Sandbox> adopt(String sandboxId) {
        return Optional.of(sandboxId)
                .filter(Vm::isId)
                .flatMap(api::find)
                .filter(vm -> vm.node().equals(node))
                .map(vm -> hold(vm.name(), vm, new LauncherScript(new Envd(wire, settings, vm)), null));
    }

    @Override
    public void sweep() {
        for (Vm vm : api.list(node)) {
            if (!held.contains(vm.name())) {
                E2bSandbox.killOrLog(api, vm.id());
            }
        }
    }

    @Override
    public void close() {
        closed.set(true);
        wire.close();
    }

    private Sandbox hold(String name, Vm vm, LauncherScript keeper, Sandbox.@Nullable Image image) {
        held.add(name);
        return new E2bSandbox(api, keeper, vm.id(), image, settings.lease(), closed::get, () -> held.remove(name));
    }

    private CallbackAddress wayBack() {
        if (tls == null) {
            throw new SandboxException("E2B's sandboxes reach this node over TLS. Add a tls section to the"
                    + " configuration, with host, certificate_file and key_file.");
        }
        return CallbackAddress.to(tls);
    }

    /** Whatever variable an admin names, only what has the form of E2B's keys is ever sent there. */
    private String key() {
        String variable = keyVariable.get();
        String key = configuration
                .variable(variable)
                .map(String::strip)
                .orElseThrow(() -> new SandboxException(
                        variable + " is not set. Export it for the server, or add it to secrets.yaml."));
        if (!key.matches("e2b_[!-~]+")) {
            throw new SandboxException(variable + " does not hold a key of E2B's, which begins with e2b_.");
        }
        return key;
    }
}
