package dev.slipway.reconciler.source.chart;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.ChartCache;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartRequest;
import dev.slipway.helm.chart.Login;
import dev.slipway.process.FairPool;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.FetchResult;
import dev.slipway.reconciler.source.SharedFetch;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.SourceSecretName;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Shares the fetches of a chart among Applications. A chart that was pulled with a Secret is shared
 * only with those that name the same Secret.
 */
public final class ChartRepositories implements AutoCloseable {

  /** Each version that was ever asked for has an entry, which only lets callers share a fetch. */
  private static final int MOST_ENTRIES = 10_000;

  /** One chart that is followed in a repository. */
  public record ChartRef(
      String repository,
      String chart,
      @Nullable String version,
      @Nullable SourceSecretName secret) {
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

  private final Map<ChartRef, SharedFetch<Archive>> fetches = new ConcurrentHashMap<>();

  public ChartRepositories(
      Path folder,
      boolean allowFileSources,
      ManagementCluster management,
      SourcePrograms programs) {
    this.cache = new ChartCache(programs.helm(), folder, programs.folder(), allowFileSources);
    this.allowFileSources = allowFileSources;
    this.management = management;
  }

  /** A fetch that started at this time of {@link System#nanoTime} or later. */
  public CompletableFuture<FetchResult<Archive>> fetchSince(
      ChartRef wanted, long time, TaskHandle handle) {
    if (wanted.request().isLocal() && !allowFileSources) {
      throw SourceException.fileSourceRefused("chart", "spec.source.helm.repository");
    }
    if (fetches.size() > MOST_ENTRIES) {
      fetches.clear();
    }
    return fetches
        .computeIfAbsent(wanted, unused -> new SharedFetch<>(() -> fetch(wanted)))
        .since(time, handle, isCached(wanted) ? readers : downloads);
  }

  @Override
  public void close() {
    downloads.close();
    readers.close();
  }

  /** Whether a fetch would have no need of the server. */
  public boolean isCached(ChartRef wanted) {
    return wanted.request().isLocal() || cache.find(wanted.request()).isPresent();
  }

  private Archive fetch(ChartRef wanted) {
    SourceSecretName secret = wanted.secret();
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
      throw SourceException.unavailable(
          "Cannot pull the chart %s from %s: %s"
              .formatted(wanted.chart(), wanted.repository(), e.getMessage()),
          "Check the repository, the chart's name and version, and the credentials.");
    }
  }
}
