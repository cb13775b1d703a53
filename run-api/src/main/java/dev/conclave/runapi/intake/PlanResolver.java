package dev.conclave.runapi.intake;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.store.OwnerStore;

/** Resolves a run file against the profiles, the settings as they stand, and what its owner has uploaded. */
public final class PlanResolver {
    private final Profiles profiles;
    private final DefaultModels models;
    private final SettingsService settings;
    private final OwnerStore owners;
    private final BlobStore blobs;

    public PlanResolver(
            Profiles profiles, DefaultModels models, SettingsService settings, OwnerStore owners, BlobStore blobs) {
        this.profiles = profiles;
        this.models = models;
        this.settings = settings;
        this.owners = owners;
        this.blobs = blobs;
    }

    RunPlan resolve(RunFile file, Caller owner) {
        return file.resolve(profiles, models, settings.snapshot(), sha256 -> mayUseUpload(owner, sha256));
    }

    private boolean mayUseUpload(Caller owner, String sha256) {
        return blobs.find(sha256).isPresent() && (!owner.isConfined() || owners.ownsBlob(owner.id(), sha256));
    }
}
