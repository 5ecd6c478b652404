package dev.slipway.addons.release;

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

/** Fetches and renders charts in the background, so that no pass waits for that. */
public final class Charts implements AutoCloseable {

  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));
  private static final Duration FOLDER_RECHECK = Duration.ofSeconds(5);
  private static final Duration NEWEST_FOR = Duration.ofMinutes(10);
  private static final Duration ANSWER_KEPT_FOR = Duration.ofHours(1);

  /** Where a chart stands. */
  public sealed interface Answer {}

  /** It is on this machine. */
  public record Found(Path path) implements Answer {}

  /** It is on its way. */
  public record Coming() implements Answer {}

  /** It cannot be had. That stays the answer while it is tried again. */
  public record Missing(String why, boolean retryable, Instant askAgainAt) implements Answer {}

  private static final class Entry {
    Answer answer = new Coming();
    Instant dueAt = Instant.MIN;
    int failures;
    @Nullable SharedTask<Path> underWay;
    final Map<TaskHandle, Runnable> waiting = new HashMap<>();
  }

  private final Helm helm;
  private final ChartCache cache;
  private final FairPool downloads = FairPool.forDownloads("chart-download");
  private final FairPool renders = FairPool.forRendering("chart-render");
  private final Map<ChartRequest, Entry> entries = new HashMap<>();

  public Charts(Helm helm, boolean allowFiles) {
    this.helm = helm;
    this.cache = new ChartCache(helm.program(), helm.chartFolder(), helm.workFolder(), allowFiles);
    PrivateFolder.sweep(helm.workFolder());
  }

  /**
   * Starts a download if one is needed and due.
   *
   * @param now whether to pass over the back-off of an earlier failure
   * @param asker who is woken, once, when the download ends
   */
  public Answer find(
      ChartRequest request, Login login, boolean now, TaskHandle asker, Runnable wake) {
    try {
      return cache
          .find(request)
          .<Answer>map(chart -> new Found(chart.path()))
          .orElseGet(() -> download(request, login, now, asker, wake));
    } catch (IllegalArgumentException e) {
      return new Missing(ErrorMessages.describe(e), false, Instant.now().plus(FOLDER_RECHECK));
    }
  }

  /**
   * For a preview, which does wait.
   *
   * @throws IllegalArgumentException saying why the chart cannot be had
   */
  Path fetch(ChartRequest request, Login login) {
    return cache.fetch(request, () -> login).path();
  }

  /** See {@link ChartRenderer#render}. */
  CompletableFuture<RenderedChart> render(
      Path chart, ChartRelease release, KubeApi api, Set<String> secrets, TaskHandle asker) {
    return asker.run(
        renders,
        () ->
            ChartRenderer.render(helm.program(), helm.workFolder(), chart, release, api, secrets));
  }

  @Override
  public void close() {
    downloads.close();
    renders.close();
  }

  private synchronized Answer download(
      ChartRequest request, Login login, boolean now, TaskHandle asker, Runnable wake) {
    Instant forgotten = Instant.now().minus(ANSWER_KEPT_FOR);
    entries.values().removeIf(old -> old.underWay == null && old.dueAt.isBefore(forgotten));
    Entry entry = entries.computeIfAbsent(request, key -> new Entry());
    boolean due = !Instant.now().isBefore(entry.dueAt);
    if (entry.answer instanceof Found found) {
      if (!due && Files.isRegularFile(found.path())) {
        return found;
      }
      entry.answer = new Coming();
    }
    if (entry.underWay == null && !due && !now && !(entry.answer instanceof Coming)) {
      return entry.answer;
    }
    if (entry.underWay == null || !entry.underWay.join(asker, downloads)) {
      SharedTask<Path> task = new SharedTask<>(() -> fetch(request, login));
      entry.underWay = task;
      var unused =
          task.result().whenCompleteAsync((path, failure) -> end(entry, task, path, failure));
      task.join(asker, downloads);
    }
    entry.waiting.put(asker, wake);
    return entry.answer instanceof Missing before
        ? new Missing(before.why(), true, Instant.now().plus(NEWEST_FOR))
        : entry.answer;
  }

  private void end(
      Entry entry, SharedTask<Path> task, @Nullable Path path, @Nullable Throwable failure) {
    List<Runnable> waiting;
    synchronized (this) {
      if (!task.equals(entry.underWay)) {
        return;
      }
      entry.underWay = null;
      if (task.result().isCancelled()) {
        entry.waiting.clear();
        return;
      }
      entry.failures = path == null ? entry.failures + 1 : 0;
      entry.dueAt = Instant.now().plus(path == null ? RETRIES.after(entry.failures) : NEWEST_FOR);
      entry.answer =
          failure == null
              ? new Found(requireNonNull(path))
              : new Missing(
                  ErrorMessages.describe(requireNonNullElse(failure.getCause(), failure)),
                  true,
                  entry.dueAt);
      waiting = List.copyOf(entry.waiting.values());
      entry.waiting.clear();
    }
    waiting.forEach(Runnable::run);
  }
}
