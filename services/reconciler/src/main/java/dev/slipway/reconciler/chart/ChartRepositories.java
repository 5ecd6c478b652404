package dev.slipway.reconciler.chart;

import dev.slipway.common.DiskCache;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.program.Programs;
import dev.slipway.reconciler.remote.HttpLogin;
import dev.slipway.reconciler.remote.SecretName;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The cached charts. Those pulled with a Secret are out of reach without that Secret. */
public final class ChartRepositories {
  /** Each version that was ever asked for has an entry, which only lets callers share a fetch. */
  private static final int MOST_ENTRIES = 10_000;

  private record Key(ChartPull pull, @Nullable SecretName secret) {}

  private final Path folder;
  private final DiskCache cache;
  private final boolean allowFileSources;
  private final ManagementCluster management;
  private final Programs programs;
  private final Executor threads;
  private final Map<Key, ChartRepository> repositories = new ConcurrentHashMap<>();

  public ChartRepositories(
      Path folder,
      boolean allowFileSources,
      ManagementCluster management,
      Programs programs,
      Executor threads) {
    this.folder = folder;
    this.cache = new DiskCache(folder, 2, unused -> {});
    this.allowFileSources = allowFileSources;
    this.management = management;
    this.programs = programs;
    this.threads = threads;
  }

  public ChartRepository open(ChartPull pull, @Nullable SecretName secret) {
    if (pull.repository().startsWith("file:") && !allowFileSources) {
      throw new SourceFault(
          "FileSourceRefused",
          "file:// sources are off, since SLIPWAY_ALLOW_FILE_SOURCES is not true",
          "Serve the chart over https and change spec.source.helm.repository.");
    }
    if (repositories.size() > MOST_ENTRIES) {
      repositories.clear();
    }
    Key ofAllVersions = new Key(new ChartPull(pull.repository(), pull.chart(), null), secret);
    return repositories.computeIfAbsent(
        new Key(pull, secret),
        unused ->
            new ChartRepository(
                pull,
                () -> secret == null ? HttpLogin.NONE : HttpLogin.of(secret.read(management)),
                folder.resolve(Digests.of(ofAllVersions)),
                cache,
                programs,
                threads));
  }
}
