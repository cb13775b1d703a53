package dev.conclave.sandbox.docker;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.command.InspectImageResponse;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.ContainerConfig;
import com.github.dockerjava.api.model.HealthCheck;
import com.github.dockerjava.api.model.PullResponseItem;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.HostAgentPrograms;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.Warmable;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One container for each sandbox. Containers outlive the manager, and are found again by their node's label. */
public final class DockerBackend implements Warmable, SnapshotHost {
    public static final String ALIAS = BackendKind.DOCKER.alias();

    static final String NODE_LABEL = "dev.conclave.node";

    private static final int IMAGES_REMEMBERED = 64;

    private final Machine machine;
    private final ImageBuild ownImage;
    private final Engine engine;
    private final OwnContainer ownContainer;
    private final ImageFetches fetches;
    private final SnapshotImages snapshots;
    private final Map<String, ImageContents> contentsByImageId = new HashMap<>();

    /** By name, which is known before the container exists, so that a sweep never meets one that is being started. */
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    /** An engine that is given a hundred starts at once finishes none sooner, and answers some too late. */
    private final Semaphore starts = new Semaphore(2 * Runtime.getRuntime().availableProcessors(), true);

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable EngineFacts facts;

    public DockerBackend(Machine machine, Clock clock) {
        this(machine, clock, ImageBuild.DEFAULT);
    }

    DockerBackend(Machine machine, Clock clock, ImageBuild ownImage) {
        this.ownImage = ownImage;
        this.machine = machine;
        engine = new Engine(machine.environment());
        ownContainer = new OwnContainer(machine, engine);
        fetches = new ImageFetches(this::pullOrBuild, clock);
        snapshots = new SnapshotImages(engine, machine.node());
    }

    /** The sockets through which an engine could be reached on this machine. */
    public static List<Path> sockets(Map<String, String> environment) {
        return new EngineLocator(environment).sockets();
    }

    @Override
    public String alias() {
        return ALIAS;
    }

    @Override
    public BackendState probe() {
        var state = BackendState.newBuilder().setAlias(ALIAS);
        try {
            EngineFacts answer = askEngine();
            return state.setReady(true)
                    .setDetail("engine " + answer.version())
                    .setUnenforced(answer.unenforced())
                    .build();
        } catch (RuntimeException e) {
            return state.setDetail(engine.unreachable(e)).build();
        }
    }

    @Override
    public CompletableFuture<Void> prepare(SandboxSpec spec, Consumer<String> progress) {
        try {
            engine.client().inspectImageCmd(ImageName.checked(spec.getImage())).exec();
            return CompletableFuture.completedFuture(null);
        } catch (NotFoundException e) {
            return fetches.fetch(spec.getImage(), progress);
        } catch (IllegalArgumentException e) {
            return CompletableFuture.failedFuture(new SandboxException(Engine.reason(e), e));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(new SandboxException(engine.unreachable(e), e));
        }
    }

    @Override
    public String runtimeFolder() {
        return ownContainer.runtimeFolder();
    }

    @Override
    public Makeup makeup(SandboxSpec spec) {
        return Makeup.of(programsId(spec), HostAgentPrograms.on(machine.searchPath()), spec);
    }

    @Override
    public String programsId(SandboxSpec spec) {
        try {
            return programsIdOf(engine.client().inspectImageCmd(spec.getImage()).exec());
        } catch (RuntimeException e) {
            throw new SandboxException("Could not look at the image " + spec.getImage() + ": " + Engine.reason(e), e);
        }
    }

    @Override
    public Sandbox start(SandboxLaunch launch) {
        return startInTurn(launch, null, List.of());
    }

    @Override
    public Sandbox startWith(SandboxLaunch launch, List<GivenFile> files) {
        return startInTurn(launch, null, files);
    }

    @Override
    public KeptFiles keep(Sandbox ended) {
        String tag = snapshots.commit(ended.id());
        return new KeptFiles() {
            @Override
            public Sandbox start(SandboxLaunch launch) {
                return startInTurn(launch, SnapshotImages.nameOf(tag), List.of());
            }

            @Override
            public void remove() {
                snapshots.remove(tag);
            }
        };
    }

    /** @param snapshot an image that was made from the launch's own, to start in its place */
    private Sandbox startInTurn(SandboxLaunch launch, @Nullable String snapshot, List<GivenFile> files) {
        starts.acquireUninterruptibly();
        try {
            return startContainer(launch, snapshot, files);
        } finally {
            starts.release();
        }
    }

    private Sandbox startContainer(SandboxLaunch launch, @Nullable String snapshot, List<GivenFile> files) {
        String name = Machine.newSandboxName();
        String imageName = launch.spec().getImage();
        held.add(name);
        try {
            InspectImageResponse image =
                    engine.client().inspectImageCmd(imageName).exec();
            String imageId = requireNonNull(image.getId());
            ImageContents contents = contentsOf(imageId);
            if (!contents.glibc()) {
                throw new SandboxException("it has no glibc, which the worker needs. Images on musl, such as Alpine,"
                        + " cannot be used: choose one on Debian, Ubuntu or the like, for instance a -slim tag.");
            }
            var settings = new ContainerSettings(machine, launch, HostAgentPrograms.on(machine.searchPath()));
            EngineFacts known = facts;
            String id = container(name, Objects.requireNonNullElse(snapshot, imageId))
                    .withEntrypoint(launch.command())
                    .withEnv(settings.variables(variablesOf(image), programsIdOf(image)))
                    .withUser(settings.user().uid() + ":" + settings.user().gid())
                    .withHostName(Layout.HOST_NAME)
                    .withWorkingDir(Layout.WORKSPACE)
                    .withHealthcheck(new HealthCheck().withTest(List.of("NONE")))
                    .withHostConfig(ownContainer.translated(settings.hostConfig(known == null ? askEngine() : known)))
                    .exec()
                    .getId();
            engine.client()
                    .copyArchiveToContainerCmd(id)
                    .withRemotePath("/")
                    .withTarInputStream(contents.additionsFor(settings.user()))
                    .exec();
            files.forEach(file -> give(id, file));
            engine.client().startContainerCmd(id).exec();
            return hold(name, id, new Sandbox.Image(imageName, digestOf(image)));
        } catch (RuntimeException e) {
            release(name);
            throw new SandboxException("No container could be started from " + imageName + ": " + Engine.reason(e), e);
        }
    }

    @Override
    public Optional<Sandbox> adopt(String sandboxId) {
        try {
            InspectContainerResponse container =
                    engine.client().inspectContainerCmd(sandboxId).exec();
            Map<String, String> labels = container.getConfig().getLabels();
            if (labels == null || !machine.node().equals(labels.get(NODE_LABEL))) {
                return Optional.empty();
            }
            return Optional.of(hold(container.getName().substring(1), container.getId(), null));
        } catch (NotFoundException e) {
            return Optional.empty();
        } catch (RuntimeException e) {
            throw new SandboxException(engine.unreachable(e), e);
        }
    }

    @Override
    public void sweep() {
        for (Container container : engine.client()
                .listContainersCmd()
                .withShowAll(true)
                .withLabelFilter(Map.of(NODE_LABEL, machine.node()))
                .exec()) {
            if (Arrays.stream(container.getNames()).noneMatch(name -> held.contains(name.substring(1)))) {
                DockerSandbox.removeOrLog(engine, container.getId());
            }
        }
        snapshots.sweep();
    }

    @Override
    public void close() {
        closed.set(true);
        fetches.close();
        engine.close();
    }

    private void give(String container, GivenFile file) {
        try (InputStream archive = Archive.streaming(file)) {
            engine.client()
                    .copyArchiveToContainerCmd(container)
                    .withRemotePath(Layout.STATE)
                    .withTarInputStream(archive)
                    .exec();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String programsIdOf(InspectImageResponse image) {
        return Tokens.sha256(requireNonNull(image.getId()));
    }

    private EngineFacts askEngine() {
        EngineFacts answer = EngineFacts.of(engine.client().infoCmd().exec());
        facts = answer;
        return answer;
    }

    private Sandbox hold(String name, String id, Sandbox.@Nullable Image image) {
        held.add(name);
        return new DockerSandbox(engine, id, image, closed::get, () -> release(name));
    }

    private void release(String name) {
        DockerSandbox.removeOrLog(engine, name);
        held.remove(name);
    }

    private CreateContainerCmd container(String name, String imageId) {
        return engine.client()
                .createContainerCmd(imageId)
                .withName(name)
                .withLabels(Map.of(NODE_LABEL, machine.node()));
    }

    /** Read from a container with no mounts, so that a profile's files are not taken for the image's. */
    private synchronized ImageContents contentsOf(String imageId) {
        if (contentsByImageId.size() > IMAGES_REMEMBERED) {
            contentsByImageId.clear();
        }
        return contentsByImageId.computeIfAbsent(imageId, _ -> {
            String name = Machine.newSandboxName();
            held.add(name);
            try {
                container(name, imageId).withEntrypoint("/never-started").exec();
                return ImageContents.read(engine.client(), name);
            } finally {
                release(name);
            }
        });
    }

    private void pullOrBuild(String image, Consumer<String> progress) {
        if (ImageName.withTag(image).equals(ImageName.withTag(ownImage.tag()))) {
            ownImage.run(engine, progress);
            return;
        }
        try (var transfer = new Transfer<PullResponseItem>(progress)) {
            engine.client()
                    .pullImageCmd(ImageName.withTag(image))
                    .exec(transfer)
                    .await();
        } catch (IOException | InterruptedException | RuntimeException e) {
            throw new SandboxException(
                    "The image " + image + " is not on the engine and could not be pulled: " + Engine.reason(e)
                            + "\nCheck its name, or get it with `docker pull`.",
                    e);
        }
    }

    private static List<String> variablesOf(InspectImageResponse image) {
        ContainerConfig config = image.getConfig();
        String[] variables = config == null ? null : config.getEnv();
        return variables == null ? List.of() : List.of(variables);
    }

    /** The registry's digest, by which anyone can pull the same again. One that was built here has only its id. */
    private static String digestOf(InspectImageResponse image) {
        List<String> digests = image.getRepoDigests();
        return digests == null || digests.isEmpty()
                ? requireNonNull(image.getId())
                : digests.getFirst().substring(digests.getFirst().indexOf('@') + 1);
    }
}
