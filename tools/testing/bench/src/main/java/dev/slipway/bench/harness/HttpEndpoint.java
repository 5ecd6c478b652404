package dev.slipway.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.parsetools.RecordParser;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A thin HTTP client, so that the benchmark adds little to what it times. */
public final class HttpEndpoint {
  public static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final int CONNECTIONS = 128;

  private final HttpClient http;
  private final Map<String, String> headers;

  public HttpEndpoint(
      Vertx vertx, URI url, HttpClientOptions options, Map<String, String> headers) {
    this(
        vertx.createHttpClient(
            options
                .setDefaultHost(url.getHost())
                .setDefaultPort(url.getPort())
                .setMaxPoolSize(CONNECTIONS)),
        headers);
  }

  private HttpEndpoint(HttpClient http, Map<String, String> headers) {
    this.http = http;
    this.headers = headers;
  }

  /** The same server, with these headers in place of its own. */
  public HttpEndpoint withHeaders(Map<String, String> others) {
    return new HttpEndpoint(http, others);
  }

  /** The API server of a kubeconfig that has one cluster, and one user with a certificate. */
  public static HttpEndpoint ofKubernetes(Vertx vertx, String kubeconfig) {
    return new HttpEndpoint(
        vertx,
        URI.create(field(kubeconfig, "server")),
        new HttpClientOptions()
            .setSsl(true)
            .setTrustOptions(
                new PemTrustOptions().addCertValue(pem(kubeconfig, "certificate-authority-data")))
            .setKeyCertOptions(
                new PemKeyCertOptions()
                    .setCertValue(pem(kubeconfig, "client-certificate-data"))
                    .setKeyValue(pem(kubeconfig, "client-key-data"))),
        Map.of());
  }

  private static Buffer pem(String kubeconfig, String name) {
    return Buffer.buffer(Base64.getDecoder().decode(field(kubeconfig, name)));
  }

  private static String field(String kubeconfig, String name) {
    return Pattern.compile(name + ": \"?([^\\s\"]+)")
        .matcher(kubeconfig)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  public static <T> T await(Future<T> call) {
    return call.toCompletionStage()
        .toCompletableFuture()
        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  public String get(String path) {
    return await(call(HttpMethod.GET, path, "text/plain", "")).toString(UTF_8);
  }

  public String post(String path, String body) {
    return await(call(HttpMethod.POST, path, "application/json", body)).toString(UTF_8);
  }

  /** Fails unless the server answers with success. */
  public Future<Buffer> call(HttpMethod method, String path, String type, String body) {
    return send(method, path, type, body, HttpClientResponse::body);
  }

  /** Streams the lines of a response, such as a watch, until the returned action is run. */
  public Runnable lines(String path, Consumer<String> consumer) {
    return lines(path, consumer, () -> {});
  }

  /** The same, and runs {@code ended} if the server ends the response. */
  public Runnable lines(String path, Consumer<String> consumer, Runnable ended) {
    return await(
        send(
            HttpMethod.GET,
            path,
            "text/plain",
            "",
            response -> {
              response.end().onComplete(end -> ended.run());
              response.handler(
                  RecordParser.newDelimited("\n", line -> consumer.accept(line.toString(UTF_8))));
              return Future.<Runnable>succeededFuture(() -> response.request().reset());
            }));
  }

  private <T> Future<T> send(
      HttpMethod method,
      String path,
      String type,
      String body,
      Function<HttpClientResponse, Future<T>> read) {
    return http.request(method, path)
        .compose(
            request -> {
              headers.forEach(request::putHeader);
              // The handler is set before the request goes, so no part of the answer is missed.
              Future<T> answer =
                  request
                      .response()
                      .compose(
                          response ->
                              response.statusCode() < 300
                                  ? read.apply(response)
                                  : response
                                      .body()
                                      .compose(text -> Future.failedFuture(path + ": " + text)));
              request.putHeader("Content-Type", type).end(body);
              return answer;
            });
  }
}
