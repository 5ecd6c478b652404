package dev.slipway.bench.reconciler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.parsetools.RecordParser;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** An HTTP server, called with as little work on this side as may be. */
final class Endpoint {
  static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int CONNECTIONS = 128;

  private final HttpClient http;
  private final Map<String, String> headers;

  Endpoint(Vertx vertx, URI url, HttpClientOptions options, Map<String, String> headers) {
    this.headers = headers;
    this.http =
        vertx.createHttpClient(
            options
                .setDefaultHost(url.getHost())
                .setDefaultPort(url.getPort())
                .setMaxPoolSize(CONNECTIONS));
  }

  static <T> T await(Future<T> call) {
    return call.toCompletionStage()
        .toCompletableFuture()
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  String get(String path) {
    return await(call(HttpMethod.GET, path, "text/plain", "")).toString(UTF_8);
  }

  String post(String path, String body) {
    return await(call(HttpMethod.POST, path, "application/json", body)).toString(UTF_8);
  }

  /** Fails unless the server answers with success. */
  Future<Buffer> call(HttpMethod method, String path, String type, String body) {
    return send(method, path, type, body, HttpClientResponse::body);
  }

  /** Hands over each line of an endless answer, until the returned action is run. */
  Runnable lines(String path, Consumer<String> consumer) {
    return await(
        send(
            HttpMethod.GET,
            path,
            "text/plain",
            "",
            response -> {
              response.exceptionHandler(closed -> {});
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
