package dev.slipway.promotion.notify;

import static java.util.Comparator.naturalOrder;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Durations;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Tls;
import dev.slipway.process.ResolvedHosts;
import dev.slipway.promotion.notify.WebhookQueue.Delivery;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Posts notices, at least once. A URL is a credential, so no fault quotes it or its reply, and no
 * redirect is followed.
 */
@Singleton
public class WebhookSender {
  private static final int CLIENTS_KEPT = 64;

  private record Post(String noticeId, Webhook to) {
    static Post of(Delivery<?> delivery) {
      return new Post(delivery.notice().id(), delivery.to());
    }
  }

  private final Duration timeout;
  private final ManagementCluster management;
  private final Cache<String, HttpClient> clientsByAuthority =
      Caffeine.newBuilder().maximumSize(CLIENTS_KEPT).build();
  private final Map<ResourceKey, Map<Post, CompletableFuture<Optional<DeliveryFault>>>> inFlight =
      new ConcurrentHashMap<>();

  public WebhookSender(ManagementCluster management, WebhookConfig config) {
    if (config.timeout().compareTo(Duration.ZERO) <= 0) {
      throw new IllegalArgumentException("SLIPWAY_WEBHOOKS_TIMEOUT must be longer than 0s");
    }
    this.timeout = config.timeout();
    this.management = management;
  }

  /** Notes the posts that have ended and starts those that are due, without waiting for any. */
  public <N extends Notice> WebhookQueue<N> deliver(
      ResourceKey owner, WebhookQueue<N> before, Runnable wake, Instant now) {
    var posts = inFlight.computeIfAbsent(owner, key -> new HashMap<>());
    WebhookQueue<N> queue = before;
    for (Delivery<N> delivery : before.next()) {
      var post = posts.get(Post.of(delivery));
      if (post != null && post.isDone()) {
        queue = queue.after(delivery, post.join(), now);
        posts.remove(Post.of(delivery));
      }
    }
    for (Delivery<N> delivery : queue.next()) {
      if (!delivery.due().isAfter(now) && !posts.containsKey(Post.of(delivery))) {
        var post = post(owner.namespace(), delivery);
        posts.put(Post.of(delivery), post);
        var unused = post.thenRun(wake);
      }
    }
    return queue;
  }

  /** When a delivery that is not in flight is due. */
  public Optional<Instant> nextTry(ResourceKey owner, WebhookQueue<?> queue) {
    var posts = inFlight.getOrDefault(owner, Map.of());
    return queue.next().stream()
        .filter(delivery -> !posts.containsKey(Post.of(delivery)))
        .map(Delivery::due)
        .min(naturalOrder());
  }

  public void forget(ResourceKey owner) {
    inFlight.remove(owner);
  }

  /**
   * Reads a receiver's Secret afresh.
   *
   * @throws UnusableSecret if there is none to use
   */
  public ReceiverSecret secret(String namespace, SourceSecretRef ref) {
    Secret secret;
    try {
      secret =
          management
              .secret(namespace, ref.name())
              .orElseThrow(() -> new UnusableSecret("there is no such Secret"));
    } catch (KubernetesClientException e) {
      throw new UnusableSecret("the Secret cannot be read");
    }
    if (secret.getMetadata().getLabels().containsKey(ManagementCluster.OWNER_UID_LABEL)) {
      throw new UnusableSecret("the Secret is one of Slipway's own");
    }
    return new ReceiverSecret(ManagementCluster.values(secret));
  }

  /** Gives the fault, if there is one. */
  private CompletableFuture<Optional<DeliveryFault>> post(String namespace, Delivery<?> delivery) {
    Notice notice = delivery.notice();
    HttpRequest request;
    HttpClient client;
    try {
      ReceiverSecret secret = secret(namespace, delivery.to().secretRef());
      request = notice.request(secret, delivery.to().format());
      client = clientsByAuthority.get(secret.find("ca.crt").orElse(""), WebhookSender::newClient);
      ResolvedHosts.requireAllowed(request.uri().toString());
    } catch (UnusableSecret e) {
      return completedFuture(unanswered(String.valueOf(e.getMessage())));
    } catch (IOException e) {
      return completedFuture(unanswered("url leads to a link-local address"));
    }
    var call = client.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
    return call.handle(
            (reply, failure) -> failure != null ? faultOf(failure) : faultOf(reply, notice))
        .completeOnTimeout(
            unanswered("it did not answer within " + Durations.format(timeout)),
            timeout.toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete((fault, failure) -> call.cancel(true));
  }

  private static HttpClient newClient(String authorities) {
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    try {
      return (authorities.isEmpty() ? client : client.sslContext(Tls.context(authorities))).build();
    } catch (PkiException e) {
      throw new UnusableSecret("ca.crt holds no certificate in PEM");
    }
  }

  private static Optional<DeliveryFault> faultOf(Throwable failure) {
    boolean tls =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(SSLException.class::isInstance);
    return unanswered(
        tls
            ? "the TLS handshake failed; a private CA goes in the Secret's ca.crt"
            : "the connection failed");
  }

  /** The status code decides. The body is closed unread, since it may have no end. */
  private static Optional<DeliveryFault> faultOf(HttpResponse<InputStream> reply, Notice notice) {
    try {
      reply.body().close();
    } catch (IOException e) {
      return faultOf(e);
    }
    return notice.acceptedWith(reply.statusCode())
        ? Optional.empty()
        : Optional.of(DeliveryFault.answered(reply.statusCode(), reply.headers(), Instant.now()));
  }

  private static Optional<DeliveryFault> unanswered(String why) {
    return Optional.of(DeliveryFault.unanswered(why));
  }
}
