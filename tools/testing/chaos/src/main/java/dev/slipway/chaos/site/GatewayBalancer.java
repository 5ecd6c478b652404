package dev.slipway.chaos.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;

/** The REST API behind a load balancer: each call goes to the next gateway, with no retry. */
public final class GatewayBalancer {
  private static final String NAMESPACE = "/api/v1/namespaces/default/";

  private final List<Integer> ports;
  private final String token;
  private final Lock writing;
  private final AtomicInteger calls = new AtomicInteger();

  GatewayBalancer(List<Integer> ports, String token, Lock writing) {
    this.writing = writing;
    this.ports = ports;
    this.token = token;
  }

  public static String pathOf(ResourceKey key) {
    return NAMESPACE + Kinds.named(key.kind()).orElseThrow().plural() + "/" + key.name();
  }

  public Optional<Resource> find(ResourceKey key) {
    HttpResponse<String> response = call("GET", pathOf(key), "");
    return response.statusCode() == 404
        ? Optional.empty()
        : Optional.of(Json.read(LoopbackHttp.bodyOf(response), Resource.class));
  }

  public List<Resource> list(Kind<?, ?> kind) {
    return Json.read(
            LoopbackHttp.bodyOf(call("GET", NAMESPACE + kind.plural(), "")), JsonNode.class)
        .path("items")
        .valueStream()
        .map(item -> Json.read(item, Resource.class))
        .toList();
  }

  public List<Resource> listAll() {
    return Kinds.ALL.stream().flatMap(kind -> list(kind).stream()).toList();
  }

  public HttpResponse<String> call(String method, String path, String body) {
    if (method.equals("GET")) {
      return send(method, path, body);
    }
    writing.lock();
    try {
      return send(method, path, body);
    } finally {
      writing.unlock();
    }
  }

  private HttpResponse<String> send(String method, String path, String body) {
    return LoopbackHttp.send(
        request(path)
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", body.startsWith("{") ? "application/json" : "application/yaml")
            .method(method, HttpRequest.BodyPublishers.ofString(body)));
  }

  /** A page of the console, as a browser that has signed in gets it. */
  public String page(String path) {
    String cookie =
        LoopbackHttp.send(
                request("/console/sign-in")
                    .header("HX-Request", "true")
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            "token=" + URLEncoder.encode(token, UTF_8))))
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow()
            .split(";", -1)[0];
    return LoopbackHttp.bodyOf(
        LoopbackHttp.send(request("/console" + path).header("Cookie", cookie)));
  }

  private HttpRequest.Builder request(String path) {
    return LoopbackHttp.to(ports.get(calls.getAndIncrement() % ports.size()), path);
  }
}
