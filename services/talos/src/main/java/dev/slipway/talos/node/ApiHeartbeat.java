package dev.slipway.talos.node;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Notices an API server that has stopped answering, which a watch does not. It costs far less than
 * a Machine's check, so it need not slow down in a large fleet.
 */
final class ApiHeartbeat implements AutoCloseable {
  private final HttpClient http;
  private final String url;
  private final Duration interval;
  private final Runnable fellSilent;
  private volatile boolean silent;
  private volatile boolean closed;

  /** An answer may take half the interval. */
  ApiHeartbeat(KubernetesClient client, Duration interval, Runnable fellSilent) {
    this.http = client.getHttpClient();
    this.url = URLUtils.join(client.getMasterUrl().toString(), "version");
    this.interval = interval;
    this.fellSilent = fellSilent;
    // At a random time, or all clusters would be asked at once after a restart.
    beatAfter(ThreadLocalRandom.current().nextLong(interval.toMillis()));
  }

  boolean silent() {
    return silent;
  }

  @Override
  public void close() {
    closed = true;
  }

  private void beatAfter(long millis) {
    CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(this::beat);
  }

  private void beat() {
    if (closed || http.isClosed()) {
      return;
    }
    beatAfter(interval.toMillis());
    long patience = interval.toMillis() / 2;
    var unused =
        http.sendAsync(
                http.newHttpRequestBuilder()
                    .uri(url)
                    .timeout(patience, TimeUnit.MILLISECONDS)
                    .build(),
                byte[].class)
            .orTimeout(patience, TimeUnit.MILLISECONDS)
            .whenComplete((answer, failure) -> note(failure != null));
  }

  private void note(boolean unanswered) {
    boolean news = unanswered && !silent;
    silent = unanswered;
    if (news && !closed) {
      fellSilent.run();
    }
  }
}
