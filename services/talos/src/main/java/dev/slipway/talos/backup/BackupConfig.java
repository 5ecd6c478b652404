package dev.slipway.talos.backup;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** The settings of etcd backups. */
@ConfigMapping(prefix = "slipway.talos.backups")
public interface BackupConfig {
  /** The folder for Clusters that name no bucket. No spec can point anywhere else on this disk. */
  Optional<Path> dir();
}
