package dev.slipway.cli.doctor;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;

/** Asks a process what its services wait for. It needs no token. */
public final class ServiceHealthCheck {
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final int LONGEST_ANSWER = 1024 * 1024;

  private ServiceHealthCheck() {}

  /** The advice is for a process that does not answer as a service does. */
  public static List<DoctorFinding> of(String name, String url, String advice) {
    JsonNode health;
    try {
      health = read(url);
    } catch (IOException e) {
      return List.of(
          DoctorFinding.fault(
              name, "no answer from %s (%s); %s".formatted(url, e.getMessage(), advice)));
    }
    if (!health.path("checks").isArray()) {
      return List.of(
          DoctorFinding.fault(name, url + " does not answer as Slipway does; " + advice));
    }
    if (health.path("status").asText().equals("UP")) {
      return List.of(DoctorFinding.ok(name, "ready at " + url));
    }
    List<DoctorFinding> faults = faultsOfAll(name, health);
    return faults.isEmpty()
        ? List.of(DoctorFinding.fault(name, "is not ready; see its log"))
        : faults;
  }

  /** The failing checks that the process reports. Empty if it does not answer. */
  public static List<DoctorFinding> failingChecks(String name, String url) {
    try {
      return faultsOfAll(name, read(url));
    } catch (IOException notListening) {
      return List.of();
    }
  }

  private static List<DoctorFinding> faultsOfAll(String name, JsonNode health) {
    return health
        .path("checks")
        .valueStream()
        .filter(check -> !check.path("status").asText().equals("UP"))
        .flatMap(check -> faults(name, check))
        .toList();
  }

  private static Stream<DoctorFinding> faults(String name, JsonNode check) {
    if (!check.path("name").asText().equals("slipway")) {
      return Stream.of(
          DoctorFinding.fault(name, check.path("name").asText() + " fails " + check.path("data")));
    }
    return check
        .path("data")
        .propertyStream()
        .filter(service -> !service.getValue().asText().equals("ready"))
        .map(service -> DoctorFinding.fault(service.getKey(), service.getValue().asText()));
  }

  private static JsonNode read(String url) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url + "/q/health/ready").toURL().openConnection();
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    boolean failed = connection.getResponseCode() >= HttpURLConnection.HTTP_BAD_REQUEST;
    try (InputStream body = failed ? connection.getErrorStream() : connection.getInputStream()) {
      return body == null ? Json.object() : Json.mapper().readTree(body.readNBytes(LONGEST_ANSWER));
    } catch (JsonProcessingException notJson) {
      return Json.object();
    }
  }
}
