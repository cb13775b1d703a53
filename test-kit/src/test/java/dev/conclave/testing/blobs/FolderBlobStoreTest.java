package dev.conclave.testing.blobs;

import dev.conclave.kit.blobs.BlobStore;

class FolderBlobStoreTest extends BlobStoreContract {
    @Override
    BlobStore newStore() {
        return new BlobStore(folder);
    }
}
