package dev.slipway.cli.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.preview.Diff;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls the gateway. It is built on {@link HttpURLConnection}, which unlike the newer client loads
 * no TLS until a URL needs it, and can time out a stream that has gone silent.
 */
public final class GatewayClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(2);
  // The gateway sends a heartbeat every 15 s, so this allows three to be missed.
  private static final Duration SILENCE_TIMEOUT = Duration.ofSeconds(50);
  private static final int LONGEST_PROBLEM = 1024 * 1024;
  private static final int LARGEST_PAGE = 1000;
  private static final String JSON = "application/json";
  private static final String EVENT_STREAM = "text/event-stream";
  private static final byte[] NO_BODY = {};

  private final GatewayEndpoint endpoint;
  private final GatewayErrors errors;

  public GatewayClient(GatewayEndpoint endpoint) {
    this.endpoint = endpoint;
    this.errors = new GatewayErrors(endpoint);
  }

  /** The answer as it came, so that fields which this client does not know reach the user. */
  public JsonNode get(ApiPath route) {
    return object(call("GET", route, JSON, NO_BODY), "metadata");
  }

  /** The token's caller, with its grants. */
  public JsonNode whoami() {
    return exchange("GET", ApiPath.ROOT.at("whoami"), "grants");
  }

  /** Of one namespace, or with null of all that the caller may read. */
  public List<Resource> resources(Kind<?, ?> kind, @Nullable String namespace) {
    return list(ApiPath.collection(kind.plural(), namespace)).stream()
        .map(json -> Json.read(json, Resource.class))
        .toList();
  }

  /** For an answer that is not a resource. The expected field tells it from another server's. */
  public JsonNode exchange(String method, ApiPath route, String expectedField) {
    return exchange(method, route, NO_BODY, expectedField);
  }

  public JsonNode exchange(String method, ApiPath route, byte[] json, String expectedField) {
    return object(call(method, route, JSON, json), expectedField);
  }

  /** Ends the session whose token this client has. */
  public void logout() {
    call("POST", ApiPath.ROOT.at("logout"), JSON, NO_BODY);
  }

  public String text(ApiPath route) {
    return new String(call("GET", route, "*/*", NO_BODY), UTF_8);
  }

  /** The items of every page. */
  public List<JsonNode> list(ApiPath route) {
    return pages(route, Integer.MAX_VALUE);
  }

  public List<JsonNode> first(int count, ApiPath route) {
    return pages(route.with("limit", Math.min(count, LARGEST_PAGE)), count);
  }

  public Accepted post(ApiPath route) {
    return accepted(call("POST", route, JSON, NO_BODY));
  }

  public Accepted post(ApiPath route, byte[] json) {
    return accepted(call("POST", route, JSON, json));
  }

  public Diff diff(ApiPath route) {
    return Json.read(object(call("GET", route, JSON, NO_BODY), "items"), Diff.class);
  }

  public Diff diff(ApiPath route, byte[] json) {
    return Json.read(object(call("POST", route, JSON, json), "items"), Diff.class);
  }

  public Accepted delete(ApiPath route) {
    return accepted(call("DELETE", route, JSON, NO_BODY));
  }

  /**
   * Passes on the events of one connection, until the gateway ends it or {@code wanted} is false.
   */
  void stream(ApiPath route, BooleanSupplier wanted, Consumer<WatchEvent> receiver) {
    HttpURLConnection connection =
        send("GET", route.with("watch", true), EVENT_STREAM, NO_BODY, SILENCE_TIMEOUT);
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
      if (!String.valueOf(connection.getContentType()).startsWith(EVENT_STREAM)) {
        throw errors.notAGateway("no event stream");
      }
      List<String> data = new ArrayList<>();
      String line;
      while ((line = lines.readLine()) != null && wanted.getAsBoolean()) {
        if (line.startsWith("data:")) {
          data.add(line.substring("data:".length()));
        } else if (line.isEmpty()) {
          String json = String.join("\n", data);
          data.clear();
          if (!json.isBlank()) {
            receiver.accept(Json.read(object(json.getBytes(UTF_8), "type"), WatchEvent.class));
          }
        }
      }
    } catch (IOException e) {
      throw errors.brokenOff("GET", e);
    }
  }

  private List<JsonNode> pages(ApiPath route, int most) {
    List<JsonNode> items = new ArrayList<>();
    String next = "";
    do {
      ApiPath paged = next.isEmpty() ? route : route.with("continue", next);
      JsonNode page = object(call("GET", paged, JSON, NO_BODY), "items");
      page.path("items").forEach(items::add);
      next = page.path("continue").asText("");
    } while (!next.isEmpty() && items.size() < most);
    return items.stream().limit(most).toList();
  }

  private Accepted accepted(byte[] answer) {
    return Json.read(object(answer, "items"), Accepted.class);
  }

  private JsonNode object(byte[] answer, String expectedField) {
    JsonNode json;
    try {
      json = Json.mapper().readTree(answer);
    } catch (IOException e) {
      throw errors.notAGateway("not JSON");
    }
    if (!json.has(expectedField)) {
      throw errors.notAGateway("no \"" + expectedField + "\" in its JSON");
    }
    return json;
  }

  private byte[] call(String method, ApiPath route, String accept, byte[] body) {
    HttpURLConnection connection = send(method, route, accept, body, ANSWER_TIMEOUT);
    try (InputStream answer = connection.getInputStream()) {
      byte[] bytes = answer.readAllBytes();
      if (bytes.length < connection.getContentLengthLong()) {
        throw new IOException("the answer was cut short");
      }
      return bytes;
    } catch (IOException e) {
      throw errors.brokenOff(method, e);
    }
  }

  /** Returns once the gateway has answered with success. */
  private HttpURLConnection send(
      String method, ApiPath route, String accept, byte[] body, Duration timeout) {
    HttpURLConnection connection = connect(method, route, accept, body.length, timeout);
    try {
      if (connection.getDoOutput()) {
        try (OutputStream request = connection.getOutputStream()) {
          request.write(body);
        }
      }
      int status = connection.getResponseCode();
      if (status / 100 == 2) {
        return connection;
      }
      try (InputStream problem = connection.getErrorStream()) {
        throw errors.answered(
            status, problem == null ? NO_BODY : problem.readNBytes(LONGEST_PROBLEM));
      }
    } catch (HttpRetryException e) {
      throw errors.answered(e.responseCode(), NO_BODY);
    } catch (IOException e) {
      throw errors.brokenOff(method, e);
    }
  }

  private HttpURLConnection connect(
      String method, ApiPath route, String accept, int bodyLength, Duration timeout) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection) URI.create(endpoint.url() + route).toURL().openConnection();
      connection.setRequestMethod(method);
      // A redirect would take the token to a server that the user did not name.
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
      connection.setReadTimeout((int) timeout.toMillis());
      if (!endpoint.token().isEmpty()) {
        connection.setRequestProperty("Authorization", "Bearer " + endpoint.token());
      }
      connection.setRequestProperty("Accept", accept);
      if (method.equals("POST")) {
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", JSON);
        // Without a stated length the JDK silently sends a POST again when its answer is lost.
        connection.setFixedLengthStreamingMode(bodyLength);
      }
      connection.connect();
      return connection;
    } catch (IOException e) {
      throw errors.unreachable(e);
    }
  }
}
