package dev.slipway.talos.backup;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** The settings of etcd backups. */
@ConfigMapping(prefix = "slipway.talos.backups")
public interface BackupConfig {
  /**
   * The folder for etcd snapshots of Clusters that name no bucket. No spec can point anywhere else
   * on this disk. {@code slipway up} sets it to {@code backups} in its folder.
   */
  Optional<Path> dir();
}
