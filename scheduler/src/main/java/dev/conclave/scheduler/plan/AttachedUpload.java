package dev.conclave.scheduler.plan;

import dev.conclave.schemas.Attachment;

/**
 * An uploaded file that goes with the task.
 *
 * @param name a file name with no folder, unique in the run
 */
public record AttachedUpload(String name, String sha256) {
    public Attachment toRecord() {
        return Attachment.newBuilder().setName(name).setSha256(sha256).build();
    }
}
