package dev.conclave.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.schemas.Mount;
import dev.conclave.schemas.SandboxSpec;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The pod of one launch, which passes Pod Security {@code restricted}. */
record PodDesign(KubernetesSettings settings, long workspaceBytes) {
    static final String CONTAINER = "agent";
    static final String MAIN_PID = Layout.STATE + "/main.pid";

    private static final Account AGENT = Account.ROOT.forAgents();
    private static final String SUPPLIED = "supplied";

    /** After this long on a node that does not answer, the pod is evicted, and its agent can run elsewhere. */
    private static final long NODE_PATIENCE_SECONDS = 30;

    private static final Map<String, String> WRITABLE = new TreeMap<>(Map.of(
            "workspace",
            Layout.WORKSPACE,
            "state",
            Layout.STATE,
            "sockets",
            Layout.SOCKETS,
            "home",
            Layout.HOME,
            "tmp",
            Layout.TMP));

    /** The times are kept, since the worker's AOT cache checks them. A volume's own folder is root's, where git would not work. */
    private static final String SUPPLY = """
            set -e; cd /supplied; cp -a /opt/conclave/worker runtime; mkdir $3
            printf 'root:x:0:0::/:/bin/sh\\n%s' "$1" >passwd; printf 'root:x:0:\\n%s' "$2" >group""";

    /**
     * An image sets these variables for its own Java. The worker's would obey them too, so they reach the agent by another
     * name. The end of the output goes into the pod's status, since a runtime may drop the last of a container's log.
     */
    private static final String BEGIN =
            """
            for name in JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS; do
              eval "[ -z \\"\\${$name+set}\\" ] || export %s$name=\\"\\$$name\\""; unset $name
            done
            export LANG="${LANG:-%s}"
            /bin/sh -c 'echo $$ >%s; exec "$@" >"$0" 2>&1' %4$s "$@"; code=$?
            tail -c 2000 %4$s | tee /dev/termination-log
            exit $code
            """.formatted(WorkerVariables.IMAGE_PREFIX, Layout.LANG, MAIN_PID, Layout.STATE + "/main.out");

    /** Its variables come from the Secret of the same name. */
    Pod of(ObjectMeta identity, SandboxLaunch launch) {
        SandboxSpec spec = launch.spec();
        if (launch.asRoot()) {
            throw new SandboxException(
                    "The profile has `user: root`, which no restricted pod may be. Put what root would install into the image, and set `user: agent`.");
        }
        var volumes = new ArrayList<Volume>();
        var mounts = new ArrayList<VolumeMount>();
        WRITABLE.forEach((name, path) -> mounts.add(mount(SUPPLIED, name, path, false)));
        volumes.add(new VolumeBuilder()
                .withName(SUPPLIED)
                .withNewEmptyDir()
                .endEmptyDir()
                .build());
        mounts.addAll(List.of(
                mount(SUPPLIED, "runtime", Layout.RUNTIME, true),
                mount(SUPPLIED, "passwd", "/etc/passwd", true),
                mount(SUPPLIED, "group", "/etc/group", true)));
        volumes.add(new VolumeBuilder()
                .withName("shm")
                .withNewEmptyDir()
                .withMedium("Memory")
                .withSizeLimit(mebibytes(requireNonNullElse(spec.getShmMb(), spec.getMemoryMb())))
                .endEmptyDir()
                .build());
        mounts.add(mount("shm", "", "/dev/shm", false));
        spec.getMounts().forEach(wanted -> mounts.add(claimed(wanted, volumes)));
        return new PodBuilder()
                .withMetadata(identity)
                .withNewSpec()
                .withRestartPolicy("Never")
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withDnsPolicy("None")
                .withNewDnsConfig()
                .withNameservers("127.0.0.1")
                .endDnsConfig()
                .withHostname(Layout.HOST_NAME)
                // The first process of a namespace ignores the signals that pause and end a sandbox.
                .withShareProcessNamespace(true)
                .withTerminationGracePeriodSeconds(10L)
                .withRuntimeClassName(settings.runtimeClass())
                .withNodeSelector(settings.nodeSelector())
                .withTolerations(tolerations())
                .withImagePullSecrets(settings.imagePullSecrets().stream()
                        .map(LocalObjectReference::new)
                        .toList())
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser((long) AGENT.uid())
                .withRunAsGroup((long) AGENT.gid())
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .withVolumes(volumes)
                .withInitContainers(confined("runtime", settings.runtimeImage(), spec)
                        .withCommand(literal(Stream.of(
                                "/bin/sh",
                                "-c",
                                SUPPLY,
                                "supply",
                                AGENT.passwdLine(),
                                AGENT.groupLine(),
                                String.join(" ", WRITABLE.keySet()))))
                        .withVolumeMounts(mount(SUPPLIED, "", "/supplied", false))
                        .build())
                .withContainers(confined(CONTAINER, spec.getImage(), spec)
                        .withCommand(literal(
                                Stream.concat(Stream.of("/bin/sh", "-c", BEGIN, "begin"), launch.command().stream())))
                        .withWorkingDir(Layout.WORKSPACE)
                        .addNewEnvFrom()
                        .withNewSecretRef(identity.getName(), false)
                        .endEnvFrom()
                        .withVolumeMounts(mounts)
                        .build())
                .endSpec()
                .build();
    }

    /** Memory is reserved in full. An agent mostly waits for its model, so it reserves only a tenth of its processors. */
    private ContainerBuilder confined(String name, String image, SandboxSpec spec) {
        long millicores = Math.round(spec.getCpus() * 1000);
        return new ContainerBuilder()
                .withName(name)
                .withImage(image)
                .withImagePullPolicy("IfNotPresent")
                .withNewResources()
                .withLimits(Map.of(
                        "memory",
                        mebibytes(spec.getMemoryMb()),
                        "cpu",
                        new Quantity(millicores + "m"),
                        "ephemeral-storage",
                        new Quantity(Long.toString(workspaceBytes))))
                .withRequests(Map.of(
                        "memory",
                        mebibytes(spec.getMemoryMb()),
                        "cpu",
                        new Quantity(millicores / 10 + "m"),
                        "ephemeral-storage",
                        new Quantity(Long.toString(Math.min(workspaceBytes, 256L << 20)))))
                .endResources()
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext();
    }

    private List<Toleration> tolerations() {
        return Stream.concat(
                        settings.tolerations().stream()
                                .map(own -> new TolerationBuilder()
                                        .withKey(own.key())
                                        .withOperator(own.operator())
                                        .withValue(own.value())
                                        .withEffect(own.effect())),
                        Stream.of("not-ready", "unreachable")
                                .map(taint -> new TolerationBuilder()
                                        .withKey("node.kubernetes.io/" + taint)
                                        .withOperator("Exists")
                                        .withEffect("NoExecute")
                                        .withTolerationSeconds(NODE_PATIENCE_SECONDS)))
                .map(TolerationBuilder::build)
                .toList();
    }

    /** A restricted pod has no folder of its machine, so a mount's source must lie in one that a claim stands for. */
    private VolumeMount claimed(Mount wanted, List<Volume> volumes) {
        Path source = Path.of(wanted.getSource()).normalize();
        Map.Entry<String, String> claim = settings.volumeClaims().entrySet().stream()
                .filter(entry -> source.startsWith(entry.getKey()))
                .max(Comparator.comparingInt(entry -> entry.getKey().length()))
                .orElseThrow(() -> new SandboxException("The profile mounts " + source
                        + ", which a pod cannot have. Name a claim for it in kubernetes.volume_claims."));
        String name = "claim-" + Tokens.sha256(claim.getValue()).substring(0, 8);
        if (volumes.stream().noneMatch(volume -> volume.getName().equals(name))) {
            volumes.add(new VolumeBuilder()
                    .withName(name)
                    .withNewPersistentVolumeClaim(claim.getValue(), false)
                    .build());
        }
        return mount(
                name, Path.of(claim.getKey()).relativize(source).toString(), wanted.getTarget(), wanted.getReadOnly());
    }

    private static VolumeMount mount(String volume, String within, String target, boolean readOnly) {
        return new VolumeMountBuilder()
                .withName(volume)
                .withSubPath(within)
                .withMountPath(target)
                .withReadOnly(readOnly)
                .build();
    }

    /** Kubernetes fills in {@code $(NAME)} in a command, and takes {@code $$} for one dollar. */
    private static List<String> literal(Stream<String> words) {
        return words.map(word -> word.replace("$", "$$")).toList();
    }

    private static Quantity mebibytes(int count) {
        return new Quantity(count + "Mi");
    }
}
