package dev.slipway.talos.backup;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import jakarta.inject.Singleton;
import java.io.IOException;

/** Opens the place that a Cluster's settings name. */
@Singleton
class Stores {
  private final ManagementCluster management;
  private final BackupConfig config;

  Stores(ManagementCluster management, BackupConfig config) {
    this.management = management;
    this.config = config;
  }

  /** The caller closes it. */
  Snapshots open(Subject cluster) throws IOException {
    // Admission has made both of these DNS names, so neither can lead out of the folder.
    String folder = cluster.key().namespace() + "/" + cluster.key().name();
    EtcdBackup.S3 s3 = cluster.settings().s3();
    SnapshotStore store =
        s3 != null
            ? new S3Store(
                s3,
                folder,
                credential(cluster, s3, "AWS_ACCESS_KEY_ID"),
                credential(cluster, s3, "AWS_SECRET_ACCESS_KEY"))
            : new FolderStore(
                config
                    .dir()
                    .orElseThrow(
                        () ->
                            new IOException(
                                "the talos service has no backup folder: set SLIPWAY_TALOS_BACKUPS_DIR, or etcdBackup.s3"))
                    .resolve(folder));
    return new Snapshots(store, cluster.bundle().fingerprint());
  }

  private String credential(Subject cluster, EtcdBackup.S3 s3, String key) throws IOException {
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
