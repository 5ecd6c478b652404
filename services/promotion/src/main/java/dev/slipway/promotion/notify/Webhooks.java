package dev.slipway.promotion.notify;

import static java.util.Comparator.naturalOrder;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Durations;
import dev.slipway.model.ResourceKey;
import dev.slipway.promotion.notify.Mailbox.Letter;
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

/** Posts notices, at least once. A URL is a credential, so no fault quotes it or its reply. */
@Singleton
public class Webhooks {
  private final Duration timeout;
  private final ManagementCluster management;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Map<ResourceKey, Map<Letter, CompletableFuture<Optional<String>>>> inFlight =
      new ConcurrentHashMap<>();

  Webhooks(ManagementCluster management, WebhookConfig config) {
    if (config.timeout().compareTo(Duration.ZERO) <= 0) {
      throw new IllegalArgumentException("SLIPWAY_WEBHOOKS_TIMEOUT must be longer than 0s");
    }
    this.timeout = config.timeout();
    this.management = management;
  }

  /** Notes the posts that have ended and starts those that are due, without waiting for any. */
  public Mailbox deliver(ResourceKey rollout, Mailbox before, Runnable wake, Instant now) {
    var posts = inFlight.computeIfAbsent(rollout, key -> new HashMap<>());
    Mailbox mailbox = before;
    for (var post : List.copyOf(posts.entrySet())) {
      if (post.getValue().isDone()) {
        mailbox = mailbox.after(post.getKey(), post.getValue().join(), now);
        posts.remove(post.getKey());
      }
    }
    for (Letter letter : mailbox.next()) {
      if (!letter.due().isAfter(now) && !posts.containsKey(letter)) {
        CompletableFuture<Optional<String>> post = post(rollout.namespace(), letter);
        posts.put(letter, post);
        var unused = post.thenRun(wake);
      }
    }
    return mailbox;
  }

  /** When a letter that is not in flight is due. */
  public Optional<Instant> nextTry(ResourceKey rollout, Mailbox mailbox) {
    var posts = inFlight.getOrDefault(rollout, Map.of());
    return mailbox.next().stream()
        .filter(letter -> !posts.containsKey(letter))
        .map(Letter::due)
        .min(naturalOrder());
  }

  public void forget(ResourceKey rollout) {
    inFlight.remove(rollout);
  }

  /** Gives the fault, if there is one. */
  private CompletableFuture<Optional<String>> post(String namespace, Letter letter) {
    HttpRequest.Builder request;
    try {
      Optional<String> url =
          management
              .secret(namespace, letter.to().secretRef().name())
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
        .POST(HttpRequest.BodyPublishers.ofString(letter.notice().body(letter.to().format())));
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
