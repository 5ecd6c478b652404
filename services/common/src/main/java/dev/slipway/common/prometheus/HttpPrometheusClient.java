package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.QueryResult.Failed;
import dev.slipway.model.Durations;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ReadLimits;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/** Prometheus' HTTP API. Queries are posted, since one that lists Nodes outgrows a URL. */
public final class HttpPrometheusClient implements PrometheusClient {
  private static final int SMALL_REPLY = 256 * 1024;

  private final HttpClient http;
  private final String url;
  private final Map<String, String> headers;
  private final Duration timeout;
  private final Supplier<BoundedBody> bodies;

  public HttpPrometheusClient(
      HttpClient http,
      String url,
      Map<String, String> headers,
      Duration timeout,
      ReadLimits limits,
      String namespace) {
    this.bodies = () -> new BoundedBody(limits.budget(Limit.PROMETHEUS_REPLY_BYTES), namespace);
    this.http = http;
    this.url = url.replaceFirst("/+$", "");
    this.headers = headers;
    this.timeout = timeout;
  }

  @Override
  public CompletableFuture<QueryResult> instant(String query, Instant time) {
    return post("query", query, "&time=" + seconds(time.toEpochMilli()));
  }

  @Override
  public CompletableFuture<QueryResult> range(
      String query, Instant start, Instant end, Duration step) {
    return post(
        "query_range",
        query,
        "&start=%s&end=%s&step=%s"
            .formatted(
                seconds(start.toEpochMilli()),
                seconds(end.toEpochMilli()),
                seconds(step.toMillis())));
  }

  private CompletableFuture<QueryResult> post(String route, String query, String times) {
    HttpRequest.Builder request;
    try {
      request = HttpRequest.newBuilder(URI.create(url + "/api/v1/" + route));
      headers.forEach(request::header);
    } catch (IllegalArgumentException e) {
      return CompletableFuture.completedFuture(
          new Failed(Cause.NOT_CONFIGURED, "Prometheus' URL or tenant is not usable"));
    }
    request
        .header("Content-Type", "application/x-www-form-urlencoded")
        .POST(
            HttpRequest.BodyPublishers.ofString(
                "query=" + URLEncoder.encode(query, UTF_8) + times));
    BoundedBody body = bodies.get();
    CompletableFuture<HttpResponse<byte[]>> call = http.sendAsync(request.build(), unused -> body);
    // The request's own timeout would end with the headers, and let a body trickle for ever.
    return call.handle((reply, failure) -> failure == null ? read(reply) : unanswered(failure))
        .completeOnTimeout(
            new Failed(
                Cause.TIMEOUT,
                "Prometheus at " + url + " did not answer within " + Durations.format(timeout)),
            timeout.toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete(
            (answer, failure) -> {
              call.cancel(true);
              body.close();
            });
  }

  private QueryResult read(HttpResponse<byte[]> reply) {
    if (reply.body().length <= SMALL_REPLY) {
      return ReplyParser.read(url, reply.statusCode(), reply.body());
    }
    // A reply takes many times its length while it is parsed, so the large ones take turns.
    synchronized (HttpPrometheusClient.class) {
      return ReplyParser.read(url, reply.statusCode(), reply.body());
    }
  }

  private QueryResult unanswered(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof LimitPassed) {
        return new Failed(Cause.TOO_LARGE, String.valueOf(cause.getMessage()));
      }
      if (cause instanceof SSLException) {
        return new Failed(
            Cause.TLS,
            "TLS with Prometheus at " + url + " failed: " + ErrorMessages.describe(cause));
      }
      if (cause instanceof ConnectException) {
        return new Failed(Cause.UNREACHABLE, "Prometheus at " + url + " takes no connection");
      }
    }
    return new Failed(Cause.UNREACHABLE, "Prometheus at " + url + " gave no HTTP reply");
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }
}
