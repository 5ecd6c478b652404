package dev.slipway.promotion.notifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.common.config.PublicUrl;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.loop.StatusFactory;
import dev.slipway.common.queue.Requeue;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierStatus;
import dev.slipway.model.yaml.Documents;
import dev.slipway.promotion.notify.Notice;
import dev.slipway.promotion.notify.WebhookQueue;
import dev.slipway.promotion.notify.WebhookSender;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/**
 * One Notifier in a namespace of its own, with real Secrets and a real receiver. It runs only when
 * it has asked to, on a clock that the test moves.
 */
final class NotifierSite implements ResourceFeed, AutoCloseable {
  private static final AtomicInteger SITES = new AtomicInteger();

  record Received(String path, Headers headers, JsonNode body) {}

  final String namespace = "team-" + SITES.incrementAndGet();
  final List<Received> tried = new CopyOnWriteArrayList<>();
  volatile ToIntFunction<Received> answer = post -> 200;
  volatile Map<String, String> replyHeaders = Map.of();
  String repository = "https://127.0.0.1/acme/shop.git";
  TestRun<NotifierSpec, NotifierStatus, NotifierProgress> run;
  Report report;
  int reads;

  private final ManagementCluster management;
  private final HttpServer receiver;
  private final List<Received> accepted = new CopyOnWriteArrayList<>();
  private final Map<ResourceKey, Resource> resources = new HashMap<>();
  private final Set<ResourceKey> deleted = new HashSet<>();
  private final List<Consumer<ResourceKey>> listeners = new ArrayList<>();
  private NotifierController controller;
  private Instant now = Instant.now();
  private Instant recheck = now;
  private volatile boolean woken;

  NotifierSite(ManagementCluster management) throws IOException {
    this.management = management;
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Received post =
                new Received(
                    exchange.getRequestURI().getRawPath(),
                    exchange.getRequestHeaders(),
                    Json.read(body, JsonNode.class));
            int code = answer.applyAsInt(post);
            tried.add(post);
            if (code / 100 == 2) {
              accepted.add(post);
            }
            replyHeaders.forEach(exchange.getResponseHeaders()::add);
            exchange.sendResponseHeaders(code, -1);
          }
        });
    receiver.start();
    restart();
  }

  String url() {
    return "http://127.0.0.1:" + receiver.getAddress().getPort();
  }

  void secret(String name, Map<String, String> values) {
    management.client().secrets().inNamespace(namespace).withName(name).delete();
    management.createSecret(
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName(name)
            .endMetadata()
            .withStringData(values)
            .build());
  }

  /** Creates or edits the Notifier. */
  void notifier(String fields) {
    NotifierSpec spec = Kinds.NOTIFIER.readSpec(yaml("{stuckAfter: 15m, " + fields + "}"));
    if (run == null) {
      TestResources own = new TestResources();
      own.apply(Kinds.NOTIFIER, namespace, "chat", spec);
      run = new TestRun<>(own, Kinds.NOTIFIER, NotifierProgress.class, namespace, "chat");
      run.onWake(() -> woken = true);
    }
    run.edit(spec);
    runOnce();
  }

  /** Loses all that was not committed. */
  void restart() {
    listeners.clear();
    woken = true;
    WebhookSender sender =
        new WebhookSender(management, () -> Duration.ofMinutes(1)) {
          /** The clock stands still while a post is in flight. */
          @Override
          public <N extends Notice> WebhookQueue<N> deliver(
              ResourceKey owner, WebhookQueue<N> before, Runnable wake, Instant time) {
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            WebhookQueue<N> queue = super.deliver(owner, before, () -> ended.complete(true), time);
            if (!queue.deliveries().isEmpty() && nextTry(owner, queue).isEmpty()) {
              ended.join();
              wake.run();
            }
            return queue;
          }
        };
    controller =
        new NotifierController(
            this, sender, Optional.of(PublicUrl.of("https://slipway.example.com")), () -> now);
  }

  void runOnce() {
    woken = false;
    report = run.run(controller::reconcile);
    recheck = now.plus(((Requeue.After) report.next()).delay());
  }

  /** Lets the time pass, and returns what the receiver has accepted since the last call. */
  List<Received> pass(Duration time) {
    Instant end = now.plus(time);
    while (woken || !recheck.isAfter(end)) {
      now = woken ? now : recheck;
      runOnce();
    }
    now = end;
    List<Received> taken = List.copyOf(accepted);
    accepted.clear();
    return taken;
  }

  /** Runs until the receiver has the next post, and no further. */
  void runUntilPosted() {
    for (int before = tried.size(); tried.size() == before; runOnce()) {
      now = woken ? now : recheck;
    }
  }

  void application(String name, Report status) {
    set(Kinds.APPLICATION.key(namespace, name), status);
  }

  void set(ResourceKey key, Report status) {
    Resource before = resources.get(key);
    Metadata metadata =
        before != null ? before.metadata() : TestResources.metadata(key.namespace(), key.name());
    JsonNode spec =
        Json.object()
            .put("clusterRef", "edge")
            .set("source", Json.tree(Map.of("git", Map.of("url", repository))));
    put(
        Resource.of(
            Desired.of(key.kind(), metadata, spec),
            StatusFactory.of(
                metadata.generation(),
                before == null ? null : before.status(),
                status,
                List.of(),
                now)));
  }

  void edit(String name, UnaryOperator<Metadata> change) {
    Resource old = resources.get(Kinds.APPLICATION.key(namespace, name));
    put(
        Resource.of(
            Desired.of(old.kind(), change.apply(old.metadata()), old.spec()), old.status()));
  }

  /** Without a tombstone, it is as if the topic had lost the record. */
  void remove(String name, boolean tombstone) {
    ResourceKey key = Kinds.APPLICATION.key(namespace, name);
    resources.remove(key);
    if (tombstone) {
      deleted.add(key);
    }
    listeners.forEach(listener -> listener.accept(key));
  }

  void put(Resource resource) {
    resources.put(resource.key(), resource);
    deleted.remove(resource.key());
    listeners.forEach(listener -> listener.accept(resource.key()));
  }

  @Override
  public Collection<ResourceKey> keys() {
    return resources.keySet();
  }

  @Override
  public Optional<Resource> find(ResourceKey key) {
    reads++;
    return Optional.ofNullable(resources.get(key));
  }

  @Override
  public boolean deleted(ResourceKey key) {
    return deleted.contains(key);
  }

  @Override
  public Runnable subscribe(Consumer<ResourceKey> listener) {
    listeners.add(listener);
    return () -> listeners.remove(listener);
  }

  @Override
  public void close() {
    receiver.stop(0);
  }

  private static JsonNode yaml(String text) {
    return Documents.read("spec: " + text).get(0).content().path("spec");
  }
}
