package dev.slipway.reconciler.chart;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.ChartCache;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartRequest;
import dev.slipway.helm.chart.Login;
import dev.slipway.process.FairPool;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.manifest.Programs;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.remote.Fetch;
import dev.slipway.reconciler.remote.SecretName;
import dev.slipway.reconciler.remote.SharedFetch;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets all who follow a chart share its fetches. One pulled with a Secret is out of reach without
 * it.
 */
public final class ChartRepositories implements AutoCloseable {

  /** Each version that was ever asked for has an entry, which only lets callers share a fetch. */
  private static final int MOST_ENTRIES = 10_000;

  /** One chart that is followed in a repository. */
  public record Wanted(
      String repository, String chart, @Nullable String version, @Nullable SecretName secret) {
    ChartRequest request() {
      return new ChartRequest(
          repository,
          chart,
          version,
          secret == null ? "" : secret.namespace() + "/" + secret.name());
    }
  }

  /** A chart on this machine, and the digest of its files. */
  public record Archive(String version, Path path, String digest) {}

  private final ChartCache cache;
  private final boolean allowFileSources;
  private final ManagementCluster management;
  private final FairPool downloads = FairPool.forDownloads("chart-download");

  /** For charts that are here already, which must not wait behind downloads. */
  private final FairPool readers = FairPool.forRendering("chart-read");

  private final Map<Wanted, SharedFetch<Archive>> fetches = new ConcurrentHashMap<>();

  public ChartRepositories(
      Path folder, boolean allowFileSources, ManagementCluster management, Programs programs) {
    this.cache = new ChartCache(programs.helm(), folder, programs.folder(), allowFileSources);
    this.allowFileSources = allowFileSources;
    this.management = management;
  }

  /** A fetch that started at this time of {@link System#nanoTime} or later. */
  public CompletableFuture<Fetch<Archive>> fetchSince(
      Wanted wanted, long time, TaskHandle interest) {
    if (wanted.request().isLocal() && !allowFileSources) {
      throw new SourceFault(
          "FileSourceRefused",
          "file:// sources are off, since SLIPWAY_ALLOW_FILE_SOURCES is not true",
          "Serve the chart over https and change spec.source.helm.repository.");
    }
    if (fetches.size() > MOST_ENTRIES) {
      fetches.clear();
    }
    return fetches
        .computeIfAbsent(wanted, unused -> new SharedFetch<>(() -> fetch(wanted)))
        .since(time, interest, isCached(wanted) ? readers : downloads);
  }

  @Override
  public void close() {
    downloads.close();
    readers.close();
  }

  /** Whether a fetch would have no need of the server. */
  public boolean isCached(Wanted wanted) {
    return wanted.request().isLocal() || cache.find(wanted.request()).isPresent();
  }

  private Archive fetch(Wanted wanted) {
    SecretName secret = wanted.secret();
    try {
      ChartCache.Chart chart =
          cache.fetch(
              wanted.request(),
              () ->
                  secret == null
                      ? Login.NONE
                      : secret.read(management).login(wanted.request().repository()));
      return new Archive(chart.version(), chart.path(), ChartFiles.digest(chart.path()));
    } catch (IllegalArgumentException e) {
      throw SourceFault.unavailable(
          "Cannot pull the chart %s from %s: %s"
              .formatted(wanted.chart(), wanted.repository(), e.getMessage()),
          "Check the repository, the chart's name and version, and the credentials.");
    }
  }
}
