package dev.slipway.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.GatewayBalancer;
import dev.slipway.chaos.site.LoopbackHttp;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A user of the REST API, who retries each request until it is answered and journals it. */
record ChaosUser(ChaosSite site, GatewayBalancer gateways, UserJournal journal) {

  static ResourceKey key(Kind<?, ?> kind, String name) {
    return kind.key("default", name);
  }

  /** A file beside this class, with each {@code @NAME@} filled in. */
  static String template(String file, Map<String, ?> values) {
    try (InputStream in = requireNonNull(ChaosUser.class.getResourceAsStream(file), file)) {
      String text = new String(in.readAllBytes(), UTF_8);
      for (var value : values.entrySet()) {
        text = text.replace("@" + value.getKey() + "@", String.valueOf(value.getValue()));
      }
      return text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Journals that a ConfigMap is no longer declared, which permits its deletion. */
  void withdraw(String namespace, String configMap) {
    ApplyRef object = ApplyRef.of("ConfigMap", null, namespace, configMap);
    journal.add(new UserEvent.Withdrawn(object, Instant.now()));
  }

  void apply(String documents) {
    Eventually.run("an apply", () -> note(gateways.call("POST", "/api/v1/apply", documents)));
  }

  /** Writes against the version that it has read, so a write that was lost shows in the journal. */
  void change(ResourceKey key, Consumer<ObjectNode> editSpec) {
    Eventually.run(
        "a change of " + key,
        () -> {
          ObjectNode resource = (ObjectNode) Json.tree(gateways.find(key).orElseThrow());
          editSpec.accept(resource.withObjectProperty("spec"));
          note(gateways.call("PUT", GatewayBalancer.pathOf(key), Json.text(resource)));
        });
  }

  void act(ResourceKey key, String verb) {
    Eventually.run(
        verb + " of " + key,
        () ->
            LoopbackHttp.bodyOf(
                gateways.call("POST", GatewayBalancer.pathOf(key) + "/actions/" + verb, "")));
  }

  /** Returns once it is gone. */
  void delete(ResourceKey key) {
    Instant askedAt = Instant.now();
    Eventually.run(
        "the delete of " + key,
        () -> {
          HttpResponse<String> answer = gateways.call("DELETE", GatewayBalancer.pathOf(key), "");
          if (answer.statusCode() != 404) {
            LoopbackHttp.bodyOf(answer);
          }
        });
    try {
      Eventually.until(key + " to go", () -> gateways.find(key).isEmpty());
    } finally {
      // A deletion that takes too long is a stall. It must not read as one that nobody asked for.
      journal.add(new UserEvent.Deleted(key, askedAt, Instant.now()));
    }
  }

  Resource await(ResourceKey key, String state, Predicate<Resource> condition) {
    return Eventually.untilPresent(key + " " + state, () -> gateways.find(key).filter(condition));
  }

  void awaitReady(ResourceKey key) {
    await(key, "to be Ready", Resource::ready);
  }

  Optional<Resource> find(ResourceKey key) {
    return Eventually.get(key.toString(), () -> gateways.find(key));
  }

  /** The workload cluster, as someone who is not Slipway. */
  KubernetesClient kubectl() {
    return ChaosSite.client(site.workloadKubeconfig(), "kubectl-edit");
  }

  void note(Accepted accepted) {
    accepted.items().forEach(item -> journal.add(new UserEvent.Stored(item)));
  }

  private void note(HttpResponse<String> answer) {
    note(Json.read(LoopbackHttp.bodyOf(answer), Accepted.class));
  }
}
