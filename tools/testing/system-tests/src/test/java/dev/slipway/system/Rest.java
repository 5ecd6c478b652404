package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/**
 * A site's default namespace, for tests that poll and so cannot start a process for each call. A
 * path is a plural, with or without a name.
 */
final class Rest {
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String url;
  private final String token;

  Rest(Site site) {
    url = site.env("SLIPWAY_URL");
    token = site.env("SLIPWAY_TOKEN");
  }

  JsonNode get(String path) {
    return call("GET", path);
  }

  void act(String path, String verb) {
    call("POST", path + "/actions/" + verb);
  }

  void delete(String path) {
    call("DELETE", path);
  }

  private JsonNode call(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + "/api/v1/namespaces/default/" + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .header("Authorization", "Bearer " + token)
            .build();
    HttpResponse<String> response =
        HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
    return Json.read(response.body(), JsonNode.class);
  }
}
