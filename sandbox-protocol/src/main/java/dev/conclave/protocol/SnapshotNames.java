package dev.conclave.protocol;

/** The names of what the job that prepares a workspace hands over. */
public final class SnapshotNames {
    /** The artifact that every later sandbox of the run starts from. */
    public static final String SNAPSHOT = "snapshot.zip";

    /** With {@code setup_cache}, the artifact with what the setup made. It goes on top of the snapshot. */
    public static final String SETUP_LAYER = "snapshot-setup.zip";

    /** These members of the job's output become the fields of {@code schemas/CachedSetup.avsc} with the same names. */
    public static final String IMAGE_ID = "image_id";

    public static final String WORKSPACE_KEY = "workspace_key";
    public static final String SETUP_KEY = "setup_key";

    /** The member of the job's output that lists the blobs of earlier runs which it hands over in place of new ones. */
    public static final String REUSED = "reused";

    private SnapshotNames() {}
}
