package dev.slipway.helm.render;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lookup} calls of a chart. Each is sent once, so that all renderings get the same
 * answer.
 */
final class Lookups {

  /** What the API server said. */
  record Answer(int code, ObjectNode body) {
    static final Answer ABSENT = refusal(HttpURLConnection.HTTP_NOT_FOUND, "not found");

    static Answer ok(ObjectNode body) {
      return new Answer(HttpURLConnection.HTTP_OK, body);
    }

    static Answer refusal(int code, String message) {
      return new Answer(
          code,
          Json.object()
              .put("apiVersion", "v1")
              .put("kind", "Status")
              .put("status", "Failure")
              .put("code", code)
              .put("message", message));
    }

    /** The object, or the items of the list with the type that it leaves out. */
    List<ObjectNode> objects() {
      if (!isList()) {
        return body.has("metadata") ? List.of(body) : List.of();
      }
      return body.path("items").valueStream().map(this::typed).toList();
    }

    Answer without(Predicate<JsonNode> hidden) {
      if (objects().stream().noneMatch(hidden)) {
        return this;
      }
      if (!isList()) {
        return ABSENT;
      }
      ObjectNode list = Json.object().setAll(body);
      list.putArray("items").addAll(objects().stream().filter(hidden.negate()).toList());
      return new Answer(code, list);
    }

    /** Uses resource versions, which change with every write and reveal nothing of a Secret. */
    String digest() {
      return Digests.of(
          body.has("resources")
              ? body
              : List.of(
                  code,
                  objects().stream()
                      .map(object -> object.at("/metadata/resourceVersion"))
                      .toList()));
    }

    private boolean isList() {
      return body.path("kind").asText().endsWith("List") && body.has("items");
    }

    private ObjectNode typed(JsonNode item) {
      ObjectNode typed = Json.object().put("apiVersion", body.path("apiVersion").asText());
      return typed
          .put("kind", body.path("kind").asText().replaceFirst("List$", ""))
          .setAll((ObjectNode) item);
    }
  }

  private final KubeApi api;
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();
  private volatile @Nullable ApiFailure outage;

  Lookups(KubeApi api) {
    this.api = api;
  }

  Answer fetch(String path) {
    return answers.computeIfAbsent(
        path,
        unused -> {
          try {
            return Answer.ok(api.get(path));
          } catch (ApiFailure failure) {
            if (failure.notFound()) {
              return Answer.ABSENT;
            }
            if (!failure.forbidden() && !failure.invalid()) {
              outage = failure;
            }
            return Answer.refusal(
                failure.forbidden() ? failure.code() : HttpURLConnection.HTTP_BAD_GATEWAY,
                failure.message());
          }
        });
  }

  /** Throws if the cluster failed to answer, so that the chart is not blamed. */
  void requireAnswered() {
    ApiFailure failure = outage;
    if (failure != null) {
      throw failure;
    }
  }

  Stream<ObjectNode> found() {
    return answers.values().stream().flatMap(answer -> answer.objects().stream());
  }

  /** The values of the Secrets that were found, except Helm's own release Secrets. */
  Set<String> secrets() {
    return found()
        .filter(
            object ->
                ObjectId.of(object).isSecret()
                    && !object.path("type").asText().startsWith("helm.sh/"))
        .flatMap(secret -> SecretValues.of(secret).stream())
        .collect(toSet());
  }

  /** By path. */
  Map<String, String> digests(Predicate<JsonNode> hidden) {
    return answers.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().without(hidden).digest()));
  }
}
