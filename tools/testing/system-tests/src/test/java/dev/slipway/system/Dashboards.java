package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** The queries of the Grafana dashboards, tried on a Prometheus. */
final class Dashboards {

  private Dashboards() {}

  static List<String> queries() throws IOException {
    List<String> queries = new ArrayList<>();
    for (Path file : PrivateFiles.list(Site.CHECKOUT.resolve("deploy/grafana/dashboards"))) {
      queries.addAll(Json.read(Files.readString(file), JsonNode.class).findValuesAsText("expr"));
    }
    return queries;
  }

  /** A quantile of no observations is NaN, which a panel cannot draw. */
  static boolean givesANumber(Site site, String query) throws IOException, InterruptedException {
    String encoded = URLEncoder.encode(query.replace("$__rate_interval", "10m"), UTF_8);
    byte[] login = site.env("SLIPWAY_PROMETHEUS_LOGIN").getBytes(UTF_8);
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create(site.env("SLIPWAY_PROMETHEUS") + "/api/v1/query?query=" + encoded))
            .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
            .build();
    return Json.read(
            Rest.HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body(), JsonNode.class)
        .at("/data/result")
        .valueStream()
        .anyMatch(series -> !series.at("/value/1").asText().equals("NaN"));
  }
}
