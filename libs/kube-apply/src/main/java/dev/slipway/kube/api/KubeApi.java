package dev.slipway.kube.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ReadLimits;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Kubernetes API as plain JSON, over fabric8's connection. Its typed layer would drop fields
 * that it does not know, hide whether an apply created the object, and quote requests in errors.
 * Every method throws {@link ApiFailure}.
 */
public final class KubeApi {
  /** The next size is tried when a page is too large. */
  private static final List<Integer> PAGE_SIZES = List.of(500, 10);

  /** For all of a cluster's Applications together. More would only queue in the API server. */
  private static final int CALLS_AT_ONCE = 48;

  private static final String JSON = "application/json";

  /** An object as it is after an apply. */
  public record Applied(ObjectNode object, boolean created) {}

  private final HttpClient http;
  private final String server;
  private final ReadLimits limits;
  private final Semaphore permits;
  private final @Nullable String actingAs;
  private final @Nullable Confinement confinement;
  private final UnaryOperator<String> masking;

  public KubeApi(KubernetesClient client) {
    this(client, null);
  }

  public KubeApi(KubernetesClient client, @Nullable Confinement confinement) {
    this.http = client.getHttpClient();
    this.limits = ReplyLimits.of(http);
    this.server = client.getMasterUrl().toString().replaceFirst("/+$", "");
    this.permits = new Semaphore(CALLS_AT_ONCE, true);
    this.actingAs = confinement == null ? null : confinement.user();
    this.confinement = confinement;
    this.masking = UnaryOperator.identity();
  }

  private KubeApi(
      KubeApi base,
      @Nullable String user,
      @Nullable Confinement confinement,
      UnaryOperator<String> masking) {
    this.http = base.http;
    this.limits = base.limits;
    this.server = base.server;
    this.permits = base.permits;
    this.actingAs = user;
    this.confinement = confinement;
    this.masking = masking;
  }

  /**
   * The same connection, with error messages masked, because the server quotes what it was sent.
   */
  public KubeApi masking(UnaryOperator<String> mask) {
    return new KubeApi(this, actingAs, confinement, mask);
  }

  /**
   * The same connection, with no rights but those of a service account, if one is named. A tenant
   * keeps its own.
   */
  public KubeApi as(String namespace, @Nullable String serviceAccount) {
    return serviceAccount == null || confinement != null
        ? this
        : new KubeApi(this, userOf(namespace, serviceAccount), null, masking);
  }

  /** With Slipway's own rights. Nothing that it reads may be shown to a tenant. */
  public KubeApi asSlipway() {
    return new KubeApi(this, null, null, masking);
  }

  public Optional<Confinement> confinement() {
    return Optional.ofNullable(confinement);
  }

  static String userOf(String namespace, String serviceAccount) {
    return "system:serviceaccount:" + namespace + ":" + serviceAccount;
  }

  public ReadLimits limits() {
    return limits;
  }

  public ObjectNode get(String path) {
    return body(send(request(path), false));
  }

  /** Empty only if the server says that there is no such thing. */
  public Optional<ObjectNode> find(String path) {
    return ApiFailure.tolerating(ApiFailure::notFound, () -> get(path));
  }

  /** Asks for another form of the answer, such as the whole discovery at once. */
  public ObjectNode get(String path, String accept) {
    return body(send(request(path).setHeader("Accept", accept), false));
  }

  /** The items of a list, each with the type that the list leaves out of it. */
  public List<ObjectNode> list(ResourceType type, String namespace, String query) {
    List<ObjectNode> items = new ArrayList<>();
    var unused =
        pages(
            type.pathIn(namespace) + "?" + query,
            true,
            item -> items.add(item.put("apiVersion", type.apiVersion()).put("kind", type.kind())));
    return List.copyOf(items);
  }

  /**
   * Reads a list of which the caller keeps little, and returns its last page.
   *
   * @param path with a query, which may be empty
   */
  public ObjectNode forEach(String path, Consumer<ObjectNode> items) {
    return pages(path, false, items);
  }

  /** A list that is held in memory whole must fit the size limit of one reply. */
  private ObjectNode pages(String path, boolean keptWhole, Consumer<ObjectNode> items) {
    long start = System.nanoTime();
    long objects = 0;
    long bytes = 0;
    int size = 0;
    String next = "";
    while (true) {
      HttpResponse<byte[]> response;
      try {
        String query = "&limit=" + PAGE_SIZES.get(size) + "&continue=" + ResourceType.encode(next);
        response = send(request(path + query), false);
      } catch (ApiFailure failure) {
        if (keptWhole || !failure.passed(Limit.API_REPLY_BYTES) || ++size == PAGE_SIZES.size()) {
          throw failure;
        }
        continue;
      }
      ObjectNode page = body(response);
      objects += Math.max(1, page.path("items").size());
      bytes += keptWhole ? response.body().length : 0;
      try {
        limits.require(Limit.API_LIST_OBJECTS, objects, "a list");
        limits.require(Limit.API_REPLY_BYTES, bytes, "a list");
      } catch (LimitPassed passed) {
        throw ApiFailure.noAnswer(passed);
      }
      page.path("items").forEach(item -> items.accept((ObjectNode) item));
      next = page.at("/metadata/continue").asText();
      if (next.isEmpty()) {
        return page;
      }
      if (limits.isOver(Limit.API_LIST_TIME, start)) {
        throw ApiFailure.noAnswer(limits.passed(Limit.API_LIST_TIME, "a list"));
      }
    }
  }

  /** An answer that is no JSON, such as a log. */
  public String text(String path) {
    byte[] body = send(request(path).setHeader("Accept", "*/*"), false).body();
    return body == null ? "" : new String(body, UTF_8);
  }

  /**
   * A server-side apply that takes over the fields it names from whoever has them.
   *
   * @param strict whether a field that the kind does not have is refused
   */
  public Applied apply(
      ResourceType type,
      ObjectId id,
      JsonNode object,
      String manager,
      boolean strict,
      boolean dryRun) {
    String query =
        "?force=true&fieldValidation="
            + (strict ? "Strict" : "Ignore")
            + "&fieldManager="
            + manager
            + (dryRun ? "&dryRun=All" : "");
    HttpResponse<byte[]> response =
        send(
            request(type.path(id) + query)
                .patch("application/apply-patch+yaml", Json.textForYaml(object)),
            type.isSecret());
    return new Applied(body(response), response.code() == HttpURLConnection.HTTP_CREATED);
  }

  public void mergePatch(ResourceType type, ObjectId id, JsonNode patch) {
    send(
        request(type.path(id)).patch("application/merge-patch+json", Json.text(patch)),
        type.isSecret());
  }

  /** Writes the whole object, unless it has changed since the version that it names. */
  public ObjectNode update(
      ResourceType type, ObjectId id, JsonNode object, String manager, boolean dryRun) {
    String query = "?fieldManager=" + manager + (dryRun ? "&dryRun=All" : "");
    return body(send(request(type.path(id) + query).put(JSON, Json.text(object)), type.isSecret()));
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

  /**
   * Deletes the object only if it has this uid. Its dependents are deleted in the background.
   *
   * @return whether it still existed
   */
  public boolean delete(ResourceType type, ObjectId id, String uid) {
    ObjectNode options = Json.object().put("propagationPolicy", "Background");
    options.putObject("preconditions").put("uid", uid);
    HttpRequest.Builder request = request(type.path(id)).delete(JSON, Json.text(options));
    return ApiFailure.tolerating(ApiFailure::notFound, () -> send(request, type.isSecret()))
        .isPresent();
  }

  /** Opens a watch. Events arrive on an event loop, so the consumer must not block. */
  public AsyncBody stream(String path, Consumer<JsonNode> events) {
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
    confinement()
        .flatMap(tenant -> tenant.refusal(path))
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    HttpRequest.Builder request =
        http.newHttpRequestBuilder()
            .uri(server + path)
            .header("Accept", JSON)
            .timeout(limits.amount(Limit.API_TIME), TimeUnit.MILLISECONDS);
    return actingAs == null ? request : request.header("Impersonate-User", actingAs);
  }

  private HttpResponse<byte[]> send(HttpRequest.Builder request, boolean confidential) {
    HttpResponse<byte[]> response;
    acquirePermit();
    try {
      response = answer(http.sendAsync(request.build(), byte[].class));
    } catch (CancellationException stopping) {
      throw stopping;
    } catch (IllegalStateException clientClosed) {
      throw ApiFailure.noAnswer(clientClosed);
    } finally {
      permits.release();
    }
    if (response.isSuccessful()) {
      return response;
    }
    ObjectNode status = parse(response).orElseGet(Json::object);
    if (response.code() != HttpURLConnection.HTTP_NOT_FOUND) {
      status.put("message", masking.apply(status.path("message").asText()));
    }
    throw confidential
        ? ApiFailure.withoutValues(response.code(), status)
        : ApiFailure.of(response.code(), status);
  }

  private void acquirePermit() {
    try {
      if (!permits.tryAcquire(limits.amount(Limit.API_TIME), TimeUnit.MILLISECONDS)) {
        throw timedOut();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("stopped before a call to a cluster");
    }
  }

  private ApiFailure timedOut() {
    return ApiFailure.noAnswer(limits.passed(Limit.API_TIME, "its reply"));
  }

  private <T> T answer(CompletableFuture<T> call) {
    try {
      return call.get(limits.amount(Limit.API_TIME), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      call.cancel(true);
      boolean isTimeout =
          Stream.iterate((Throwable) e, Objects::nonNull, Throwable::getCause)
              .anyMatch(TimeoutException.class::isInstance);
      throw isTimeout ? timedOut() : ApiFailure.noAnswer(e);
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

  private static final class JsonLines implements AsyncBody.Consumer<List<ByteBuffer>> {
    private final Consumer<JsonNode> events;
    private ByteArrayBuilder line = new ByteArrayBuilder();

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
            line = new ByteArrayBuilder();
            start = i + 1;
          }
        }
        line.write(bytes, start, bytes.length - start);
      }
      body.consume();
    }
  }
}
