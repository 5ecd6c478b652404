package dev.slipway.promotion.notify;

import static java.util.Comparator.naturalOrder;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Durations;
import dev.slipway.model.ResourceKey;
import dev.slipway.promotion.notify.WebhookQueue.Delivery;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Posts events, at least once. A URL is a credential, so no fault quotes it or its reply. */
@Singleton
public class WebhookSender {
  private final Duration timeout;
  private final ManagementCluster management;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Map<ResourceKey, Map<Delivery, CompletableFuture<Optional<String>>>> inFlight =
      new ConcurrentHashMap<>();

  WebhookSender(ManagementCluster management, WebhookConfig config) {
    if (config.timeout().compareTo(Duration.ZERO) <= 0) {
      throw new IllegalArgumentException("SLIPWAY_WEBHOOKS_TIMEOUT must be longer than 0s");
    }
    this.timeout = config.timeout();
    this.management = management;
  }

  /** Notes the posts that have ended and starts those that are due, without waiting for any. */
  public WebhookQueue deliver(
      ResourceKey rollout, WebhookQueue before, Runnable wake, Instant now) {
    var posts = inFlight.computeIfAbsent(rollout, key -> new HashMap<>());
    WebhookQueue queue = before;
    for (var post : List.copyOf(posts.entrySet())) {
      if (post.getValue().isDone()) {
        queue = queue.after(post.getKey(), post.getValue().join(), now);
        posts.remove(post.getKey());
      }
    }
    for (Delivery delivery : queue.next()) {
      if (!delivery.due().isAfter(now) && !posts.containsKey(delivery)) {
        CompletableFuture<Optional<String>> post = post(rollout.namespace(), delivery);
        posts.put(delivery, post);
        var unused = post.thenRun(wake);
      }
    }
    return queue;
  }

  /** When a delivery that is not in flight is due. */
  public Optional<Instant> nextTry(ResourceKey rollout, WebhookQueue queue) {
    var posts = inFlight.getOrDefault(rollout, Map.of());
    return queue.next().stream()
        .filter(delivery -> !posts.containsKey(delivery))
        .map(Delivery::due)
        .min(naturalOrder());
  }

  public void forget(ResourceKey rollout) {
    inFlight.remove(rollout);
  }

  /** Gives the fault, if there is one. */
  private CompletableFuture<Optional<String>> post(String namespace, Delivery delivery) {
    HttpRequest.Builder request;
    try {
      Optional<String> url =
          management
              .secret(namespace, delivery.to().secretRef().name())
              .flatMap(secret -> ManagementCluster.value(secret, "url"));
      if (url.isEmpty()) {
        return completedFuture(Optional.of("there is no such Secret, or it has no key url"));
      }
      request = HttpRequest.newBuilder(URI.create(url.get().strip()));
    } catch (KubernetesClientException e) {
      return completedFuture(Optional.of("the Secret cannot be read"));
    } catch (IllegalArgumentException e) {
      return completedFuture(Optional.of("url is not an http or https URL"));
    }
    request
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(delivery.notice().body(delivery.to().format())));
    var call = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    return call.handle(
            (reply, failure) ->
                failure != null ? Optional.of("the connection failed") : faultOf(reply))
        .completeOnTimeout(
            Optional.of("it did not answer within " + Durations.format(timeout)),
            timeout.toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete((fault, failure) -> call.cancel(true));
  }

  /** The status code decides. The body is closed unread, since it may have no end. */
  private static Optional<String> faultOf(HttpResponse<InputStream> reply) {
    try {
      reply.body().close();
    } catch (IOException e) {
      return Optional.of("the connection failed");
    }
    return Optional.of("it answered " + reply.statusCode())
        .filter(unused -> reply.statusCode() / 100 != 2);
  }
}
