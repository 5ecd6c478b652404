package dev.slipway.talos.backup;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import jakarta.inject.Singleton;
import java.io.IOException;

/** Opens the folder or bucket that a Cluster's settings name. */
@Singleton
class SnapshotStores {
  private final ManagementCluster management;
  private final BackupConfig config;

  SnapshotStores(ManagementCluster management, BackupConfig config) {
    this.management = management;
    this.config = config;
  }

  /** The caller closes it. */
  SnapshotArchive open(BackupTarget cluster) throws IOException {
    // Admission has made both of these DNS names, so neither can lead out of the folder.
    String folder = cluster.key().namespace() + "/" + cluster.key().name();
    EtcdBackup.S3 s3 = cluster.settings().s3();
    SnapshotStore store;
    if (s3 != null) {
      String keyId = credential(cluster, s3, "AWS_ACCESS_KEY_ID");
      store =
          new S3SnapshotStore(s3, folder, keyId, credential(cluster, s3, "AWS_SECRET_ACCESS_KEY"));
    } else if (config.dir().isPresent()) {
      store = new FolderSnapshotStore(config.dir().get().resolve(folder));
    } else {
      throw new IOException(
          "the talos service has no backup folder: set SLIPWAY_TALOS_BACKUPS_DIR, or etcdBackup.s3");
    }
    return new SnapshotArchive(store, cluster.bundle().fingerprint());
  }

  private String credential(BackupTarget cluster, EtcdBackup.S3 s3, String key) throws IOException {
    return management
        .secretValue(cluster.key().namespace(), new SecretKeyRef(s3.credentialsSecret(), key))
        .map(String::strip)
        .filter(value -> value.matches("\\p{Graph}+"))
        .orElseThrow(
            () ->
                new IOException(
                    "there is no usable " + key + " in a Secret named " + s3.credentialsSecret()));
  }
}
