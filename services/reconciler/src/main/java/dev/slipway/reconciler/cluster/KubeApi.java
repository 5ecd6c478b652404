package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Kubernetes API as plain JSON, over fabric8's connection. Its typed layer would drop fields
 * that it does not know, hide whether an apply created the object, and quote requests in errors.
 * Every method throws {@link ApiFailure}.
 */
public final class KubeApi {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);

  /** For all of a cluster's Applications together. More would only queue in the API server. */
  private static final int CALLS_AT_ONCE = 48;

  private static final String JSON = "application/json";

  /** An object as it is after an apply. */
  public record Applied(ObjectNode object, boolean created) {}

  private final HttpClient http;
  private final String server;
  private final Semaphore turns;
  private final @Nullable String actingAs;

  public KubeApi(KubernetesClient client) {
    this.http = client.getHttpClient();
    this.server = client.getMasterUrl().toString().replaceFirst("/+$", "");
    this.turns = new Semaphore(CALLS_AT_ONCE, true);
    this.actingAs = null;
  }

  private KubeApi(KubeApi base, String user) {
    this.http = base.http;
    this.server = base.server;
    this.turns = base.turns;
    this.actingAs = user;
  }

  /** The same connection, with no rights but those of a service account. */
  public KubeApi as(String namespace, String serviceAccount) {
    return new KubeApi(this, "system:serviceaccount:" + namespace + ":" + serviceAccount);
  }

  public ObjectNode get(String path) {
    return body(send(request(path), false));
  }

  /** Empty only if the server says that there is no such thing. */
  public Optional<ObjectNode> find(String path) {
    try {
      return Optional.of(get(path));
    } catch (ApiFailure e) {
      if (e.notFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A server-side apply that takes over the fields it names from whoever has them. */
  public Applied apply(ResourceType type, ObjectId id, JsonNode object, boolean dryRun) {
    String query =
        "?force=true&fieldValidation=Strict&fieldManager="
            + ManagedFields.MANAGER
            + (dryRun ? "&dryRun=All" : "");
    HttpResponse<byte[]> response =
        send(
            request(type.path(id) + query).patch("application/apply-patch+yaml", Yaml.text(object)),
            type.isSecret());
    return new Applied(body(response), response.code() == HttpURLConnection.HTTP_CREATED);
  }

  public void mergePatch(ResourceType type, ObjectId id, JsonNode patch) {
    send(
        request(type.path(id)).patch("application/merge-patch+json", Json.text(patch)),
        type.isSecret());
  }

  public void create(ResourceType type, JsonNode object) {
    send(request(type.path()).post(JSON, Json.text(object)), type.isSecret());
  }

  /** A dry run, which fails with a conflict if the object is valid and its name is taken. */
  public void tryCreate(ResourceType type, ObjectId id, JsonNode object) {
    String path = type.path(id);
    String query = "?dryRun=All&fieldValidation=Strict";
    send(
        request(path.substring(0, path.lastIndexOf('/')) + query).post(JSON, Json.text(object)),
        type.isSecret());
  }

  /** Deletes exactly this incarnation of the object. What it owns follows in the background. */
  public void delete(ResourceType type, ObjectId id, String uid) {
    ObjectNode options = Json.object().put("propagationPolicy", "Background");
    options.putObject("preconditions").put("uid", uid);
    send(request(type.path(id)).delete(JSON, Json.text(options)), type.isSecret());
  }

  /** Opens a watch. Events arrive on an event loop, so the consumer must not block. */
  AsyncBody stream(String path, Consumer<JsonNode> events) {
    HttpResponse<AsyncBody> response =
        answer(http.consumeBytes(request(path).forStreaming().build(), new JsonLines(events)));
    if (!response.isSuccessful()) {
      response.body().cancel();
      throw ApiFailure.of(response.code(), NullNode.instance);
    }
    response.body().consume();
    return response.body();
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        http.newHttpRequestBuilder()
            .uri(server + path)
            .header("Accept", JSON)
            .timeout(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS);
    return actingAs == null ? request : request.header("Impersonate-User", actingAs);
  }

  private HttpResponse<byte[]> send(HttpRequest.Builder request, boolean confidential) {
    HttpResponse<byte[]> response;
    awaitTurn();
    try {
      response = answer(http.sendAsync(request.build(), byte[].class));
    } catch (CancellationException stopping) {
      throw stopping;
    } catch (IllegalStateException clientClosed) {
      throw ApiFailure.noAnswer(clientClosed);
    } finally {
      turns.release();
    }
    if (response.isSuccessful()) {
      return response;
    }
    JsonNode status = parse(response).orElseGet(Json::object);
    throw confidential
        ? ApiFailure.withoutValues(response.code(), status)
        : ApiFailure.of(response.code(), status);
  }

  private void awaitTurn() {
    try {
      if (!turns.tryAcquire(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw ApiFailure.noAnswer(new TimeoutException("earlier calls are still unanswered"));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("stopped before a call to a cluster");
    }
  }

  private static <T> T answer(CompletableFuture<T> call) {
    try {
      return call.get(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      call.cancel(true);
      throw ApiFailure.noAnswer(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("stopped during a call to a cluster");
    }
  }

  private static ObjectNode body(HttpResponse<byte[]> response) {
    return parse(response)
        .orElseThrow(
            () -> ApiFailure.noAnswer(new IOException("the answer is not a Kubernetes object")));
  }

  private static Optional<ObjectNode> parse(HttpResponse<byte[]> response) {
    try {
      return Optional.ofNullable(response.body()).map(body -> Json.read(body, ObjectNode.class));
    } catch (IllegalArgumentException notJson) {
      return Optional.empty();
    }
  }

  /** The server reads an apply as YAML, which allows fewer raw characters than JSON does. */
  private static final class Yaml {
    private static final Pattern NOT_RAW =
        Pattern.compile("[\\x{7f}-\\x{9f}\\x{2028}\\x{2029}\\x{feff}\\x{fffe}\\x{ffff}]");

    static String text(JsonNode object) {
      String json = Json.text(object);
      if (json.chars().allMatch(character -> character < 0x7f)) {
        return json;
      }
      return NOT_RAW
          .matcher(json)
          .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }
  }

  private static final class JsonLines implements AsyncBody.Consumer<List<ByteBuffer>> {
    private final Consumer<JsonNode> events;
    private ByteArrayOutputStream line = new ByteArrayOutputStream();

    JsonLines(Consumer<JsonNode> events) {
      this.events = events;
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody body) {
      for (ByteBuffer buffer : buffers) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        int start = 0;
        for (int i = 0; i < bytes.length; i++) {
          if (bytes[i] == '\n') {
            line.write(bytes, start, i - start);
            events.accept(Json.read(line.toByteArray(), JsonNode.class));
            line = new ByteArrayOutputStream();
            start = i + 1;
          }
        }
        line.write(bytes, start, bytes.length - start);
      }
      body.consume();
    }
  }
}
