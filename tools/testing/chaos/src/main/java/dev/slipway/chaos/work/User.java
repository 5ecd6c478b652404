package dev.slipway.chaos.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.chaos.site.Gateways;
import dev.slipway.chaos.site.Http;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.Site;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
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

/** A person at the REST API, who tries each request until it is answered and keeps a journal. */
record User(Site site, Gateways gateways, Journal journal) {

  static ResourceKey key(Kind<?, ?> kind, String name) {
    return kind.key("default", name);
  }

  /** A file beside this class, with each {@code @NAME@} filled in. */
  static String template(String file, Map<String, ?> values) {
    try (InputStream in = requireNonNull(User.class.getResourceAsStream(file), file)) {
      String text = new String(in.readAllBytes(), UTF_8);
      for (var value : values.entrySet()) {
        text = text.replace("@" + value.getKey() + "@", String.valueOf(value.getValue()));
      }
      return text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void apply(String documents) {
    Patience.run("an apply", () -> note(gateways.call("POST", "/api/v1/apply", documents)));
  }

  /** Writes against the version that it has read, so a write that was lost shows in the journal. */
  void change(ResourceKey key, Consumer<ObjectNode> editSpec) {
    Patience.run(
        "a change of " + key,
        () -> {
          ObjectNode resource = (ObjectNode) Json.tree(gateways.find(key).orElseThrow());
          editSpec.accept(resource.withObjectProperty("spec"));
          note(gateways.call("PUT", Gateways.pathOf(key), Json.text(resource)));
        });
  }

  void act(ResourceKey key, String verb) {
    Patience.run(
        verb + " of " + key,
        () -> Http.bodyOf(gateways.call("POST", Gateways.pathOf(key) + "/actions/" + verb, "")));
  }

  /** Returns once it is gone. */
  void delete(ResourceKey key) {
    Instant askedAt = Instant.now();
    Patience.run(
        "the delete of " + key,
        () -> {
          HttpResponse<String> answer = gateways.call("DELETE", Gateways.pathOf(key), "");
          if (answer.statusCode() != 404) {
            Http.bodyOf(answer);
          }
        });
    try {
      Patience.until(key + " to go", () -> gateways.find(key).isEmpty());
    } finally {
      // A deletion that takes too long is a stall. It must not read as one that nobody asked for.
      journal.add(new Entry.Deleted(key, askedAt, Instant.now()));
    }
  }

  Resource await(ResourceKey key, String state, Predicate<Resource> condition) {
    return Patience.untilPresent(key + " " + state, () -> gateways.find(key).filter(condition));
  }

  void awaitReady(ResourceKey key) {
    await(key, "to be Ready", Resource::ready);
  }

  Optional<Resource> find(ResourceKey key) {
    return Patience.get(key.toString(), () -> gateways.find(key));
  }

  /** The workload cluster, as someone who is not Slipway. */
  KubernetesClient kubectl() {
    return Site.client(site.workloadKubeconfig(), "kubectl-edit");
  }

  void note(Accepted accepted) {
    accepted.items().forEach(item -> journal.add(new Entry.Stored(item)));
  }

  private void note(HttpResponse<String> answer) {
    note(Json.read(Http.bodyOf(answer), Accepted.class));
  }
}
