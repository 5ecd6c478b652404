package dev.slipway.chaos.evidence;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One write in an API server's audit log.
 *
 * @param resource the plural, with {@code /SUBRESOURCE} if it has one
 * @param code the answer's; 0 if the server died before it logged one
 */
public record ApiCall(
    Instant at,
    String agent,
    String verb,
    String resource,
    String namespace,
    String name,
    int code,
    JsonNode request,
    JsonNode response) {

  /** A call is logged when it arrives and when it is answered. Dry runs are left out. */
  public static List<ApiCall> parse(Stream<String> lines) {
    Map<String, JsonNode> lastOfEach = new LinkedHashMap<>();
    lines
        .flatMap(ApiCall::whole)
        .filter(event -> !event.path("requestURI").asText().contains("dryRun="))
        .forEach(event -> lastOfEach.put(event.path("auditID").asText(), event));
    return lastOfEach.values().stream().map(ApiCall::of).toList();
  }

  /** Helm runs only as the add-on service's tool here. */
  public boolean bySlipway() {
    return agent.equals("slipway") || agent.startsWith("Helm/");
  }

  /** A timeout or a server's error does not say that nothing was written. */
  public boolean mayHaveLanded() {
    return code < 300 || code >= 500;
  }

  public boolean isDelete() {
    return verb.startsWith("delete");
  }

  /** Right for the kinds that a trial declares, whose plurals add an s. */
  public boolean isAbout(ApplyRef object) {
    return resource.equalsIgnoreCase(object.kind() + "s")
        && object.name().equals(namespace + "/" + name);
  }

  public String object() {
    return resource + "/" + (namespace.isEmpty() ? "" : namespace + "/") + name;
  }

  /** A server that is killed may leave half a line. */
  private static Stream<JsonNode> whole(String line) {
    try {
      return Stream.of(Json.read(line, JsonNode.class));
    } catch (IllegalArgumentException cutShort) {
      return Stream.empty();
    }
  }

  private static ApiCall of(JsonNode event) {
    JsonNode object = event.path("objectRef");
    String subresource = object.path("subresource").asText();
    return new ApiCall(
        Instant.parse(event.path("requestReceivedTimestamp").asText()),
        event.path("userAgent").asText(),
        event.path("verb").asText(),
        object.path("resource").asText() + (subresource.isEmpty() ? "" : "/" + subresource),
        object.path("namespace").asText(),
        object.path("name").asText(),
        event.at("/responseStatus/code").asInt(),
        event.path("requestObject"),
        event.path("responseObject"));
  }
}
