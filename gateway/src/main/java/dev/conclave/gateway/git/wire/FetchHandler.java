package dev.conclave.gateway.git.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.protocol.Decision;
import dev.conclave.schemas.GitRef;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.hc.core5.http.Header;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.PacketLineOut;
import org.eclipse.jgit.transport.ReceivePack;
import org.eclipse.jgit.transport.RefAdvertiser.PacketLineOutRefAdvertiser;
import org.eclipse.jgit.transport.TransferConfig;
import org.eclipse.jgit.transport.UploadPack;

/** Lists a mirror's refs and sends its objects. Any object may be asked for by id, since a run pins its base so. */
final class FetchHandler {
    private static final int MAX_REQUEST_BYTES = 8 << 20;
    private static final int MAX_RECORDED_REFS = 100;

    private FetchHandler() {}

    static void advertise(Exchange exchange, Repository mirror, boolean forPush) throws IOException {
        var listing = new ByteArrayOutputStream();
        var lines = new PacketLineOut(listing);
        String service = forPush ? "git-receive-pack" : "git-upload-pack";
        if (forPush) {
            lines.writeString("# service=" + service + "\n");
            lines.end();
            var receive = new ReceivePack(mirror);
            receive.sendAdvertisedRefs(new PacketLineOutRefAdvertiser(lines));
            receive.getRevWalk().close();
        } else {
            try (UploadPack upload = uploadOf(exchange, mirror)) {
                upload.sendAdvertisedRefs(new PacketLineOutRefAdvertiser(lines), service);
            }
        }
        exchange.respond(200, typed(service + "-advertisement"), listing.toByteArray());
    }

    static byte[] read(Exchange exchange) throws IOException, Refusal {
        byte[] wishes = GitRequest.bodyOf(exchange).readNBytes(MAX_REQUEST_BYTES + 1);
        if (wishes.length > MAX_REQUEST_BYTES) {
            throw new Refusal(
                    413, "request_too_large", "A fetch may ask with 8 MiB at most. Fetch fewer refs at once.");
        }
        return wishes;
    }

    static boolean onlyLists(byte[] wishes) {
        return new String(wishes, 0, Math.min(wishes.length, 19), ISO_8859_1).endsWith("command=ls-refs");
    }

    static void upload(Exchange exchange, Repository mirror, byte[] wishes, GitRecord record)
            throws IOException, Refusal {
        try (UploadPack upload = uploadOf(exchange, mirror)) {
            var wanted = new ArrayList<ObjectId>();
            upload.setPostUploadHook(
                    sent -> wanted.addAll(Objects.requireNonNullElse(sent.getInterestingObjects(), Set.of())));
            OutputStream out = exchange.begin(200, typed("git-upload-pack-result"), -1);
            try {
                upload.upload(new ByteArrayInputStream(wishes), out, null);
                record.facts().setRefs(describe(wanted, mirror));
                record.succeeded();
            } catch (IOException told) {
                // JGit has put the fault into the reply, if the client is still there.
                record.failed(exchange.tether().explain(told.getCause() instanceof IOException cause ? cause : told));
            }
            exchange.end();
        }
    }

    static List<Header> typed(String kind) {
        return List.of(
                HeaderFilter.of("Content-Type", "application/x-" + kind), HeaderFilter.of("Cache-Control", "no-cache"));
    }

    private static UploadPack uploadOf(Exchange exchange, Repository mirror) {
        var config = new Config();
        config.setBoolean("uploadpack", null, "allowfilter", true);
        var upload = new UploadPack(mirror);
        upload.setTransferConfig(new TransferConfig(config));
        upload.setRequestPolicy(UploadPack.RequestPolicy.ANY);
        upload.setBiDirectionalPipe(false);
        upload.setExtraParameters(List.of(exchange.header("Git-Protocol").split(":", -1)));
        return upload;
    }

    private static List<GitRef> describe(List<ObjectId> wanted, Repository mirror) throws IOException {
        var names = new HashMap<ObjectId, String>();
        for (Ref ref :
                wanted.isEmpty() ? List.<Ref>of() : mirror.getRefDatabase().getRefsByPrefix(Constants.R_REFS)) {
            names.putIfAbsent(ref.getObjectId(), ref.getName());
        }
        return wanted.stream()
                .limit(MAX_RECORDED_REFS)
                .map(id -> GitRef.newBuilder()
                        .setName(names.get(id))
                        .setNewCommit(id.name())
                        .setDecision(Decision.ALLOWED)
                        .setReason("sent")
                        .build())
                .toList();
    }
}
