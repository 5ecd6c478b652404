package dev.slipway.addons.context;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.helm.chart.ChartCache;
import dev.slipway.helm.chart.ChartRequest;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.render.ChartRenderer;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.FairPool;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.SharedTask;
import dev.slipway.process.TaskHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Downloads and renders charts in the background, so that no run waits for that. */
public final class ChartLoader implements AutoCloseable {

  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));
  private static final Duration FOLDER_RECHECK = Duration.ofSeconds(5);
  private static final Duration LATEST_VERSION_TTL = Duration.ofMinutes(10);
  private static final Duration RESULT_KEPT_FOR = Duration.ofHours(1);

  /** The state of a chart's download. */
  public sealed interface Download {}

  /** It is on the local disk. */
  public record Found(Path path) implements Download {}

  /** It is being downloaded. */
  public record Pending() implements Download {}

  /** The download failed. This stays the answer during a retry. */
  public record Failed(String why, boolean retryable, Instant retryAt) implements Download {}

  private static final class Entry {
    Download state = new Pending();
    Instant dueAt = Instant.MIN;
    int failures;
    @Nullable SharedTask<Path> running;
    final Map<TaskHandle, Runnable> waiting = new HashMap<>();
  }

  private final Helm helm;
  private final ChartCache cache;
  private final FairPool downloads = FairPool.forDownloads("chart-download");
  private final FairPool renders = FairPool.forRendering("chart-render");
  private final Map<ChartRequest, Entry> entries = new HashMap<>();

  public ChartLoader(Helm helm, boolean allowFiles) {
    this.helm = helm;
    this.cache = new ChartCache(helm.program(), helm.chartFolder(), helm.workFolder(), allowFiles);
    PrivateFolder.sweep(helm.workFolder());
  }

  /**
   * Starts a download if one is needed and due.
   *
   * @param now whether to skip the back-off after an earlier failure
   * @param wake called once, when the download ends
   */
  public Download find(
      ChartRequest request, Login login, boolean now, TaskHandle caller, Runnable wake) {
    try {
      return cache
          .find(request)
          .<Download>map(chart -> new Found(chart.path()))
          .orElseGet(() -> download(request, login, now, caller, wake));
    } catch (IllegalArgumentException e) {
      return new Failed(ErrorMessages.describe(e), false, Instant.now().plus(FOLDER_RECHECK));
    }
  }

  /**
   * Waits for the download, as a preview may.
   *
   * @throws IllegalArgumentException saying why it failed
   */
  public Path fetch(ChartRequest request, Login login) {
    return cache.fetch(request, () -> login).path();
  }

  /** See {@link ChartRenderer#render}. */
  public CompletableFuture<RenderedChart> render(
      Path chart, ChartRelease release, KubeApi api, Set<String> secrets, TaskHandle caller) {
    return caller.run(
        renders,
        () ->
            ChartRenderer.render(helm.program(), helm.workFolder(), chart, release, api, secrets));
  }

  @Override
  public void close() {
    downloads.close();
    renders.close();
  }

  private synchronized Download download(
      ChartRequest request, Login login, boolean now, TaskHandle caller, Runnable wake) {
    Instant forgotten = Instant.now().minus(RESULT_KEPT_FOR);
    entries.values().removeIf(old -> old.running == null && old.dueAt.isBefore(forgotten));
    Entry entry = entries.computeIfAbsent(request, key -> new Entry());
    boolean due = !Instant.now().isBefore(entry.dueAt);
    if (entry.state instanceof Found found) {
      if (!due && Files.isRegularFile(found.path())) {
        return found;
      }
      entry.state = new Pending();
    }
    if (entry.running == null && !due && !now && !(entry.state instanceof Pending)) {
      return entry.state;
    }
    if (entry.running == null || !entry.running.join(caller, downloads)) {
      SharedTask<Path> task = new SharedTask<>(() -> fetch(request, login));
      entry.running = task;
      var unused =
          task.result().whenCompleteAsync((path, failure) -> end(entry, task, path, failure));
      task.join(caller, downloads);
    }
    entry.waiting.put(caller, wake);
    return entry.state instanceof Failed before
        ? new Failed(before.why(), true, Instant.now().plus(LATEST_VERSION_TTL))
        : entry.state;
  }

  private void end(
      Entry entry, SharedTask<Path> task, @Nullable Path path, @Nullable Throwable failure) {
    List<Runnable> waiting;
    synchronized (this) {
      if (!task.equals(entry.running)) {
        return;
      }
      entry.running = null;
      if (task.result().isCancelled()) {
        entry.waiting.clear();
        return;
      }
      entry.failures = path == null ? entry.failures + 1 : 0;
      entry.dueAt =
          Instant.now().plus(path == null ? RETRIES.after(entry.failures) : LATEST_VERSION_TTL);
      entry.state =
          failure == null
              ? new Found(requireNonNull(path))
              : new Failed(
                  ErrorMessages.describe(requireNonNullElse(failure.getCause(), failure)),
                  true,
                  entry.dueAt);
      waiting = List.copyOf(entry.waiting.values());
      entry.waiting.clear();
    }
    waiting.forEach(Runnable::run);
  }
}
