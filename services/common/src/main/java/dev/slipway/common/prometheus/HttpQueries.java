package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.common.prometheus.Answer.Cause;
import dev.slipway.common.prometheus.Answer.Failed;
import dev.slipway.model.Durations;
import dev.slipway.model.Faults;
import dev.slipway.model.Limits;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Prometheus' HTTP API. Queries are posted, since one that lists Nodes outgrows a URL. */
public final class HttpQueries implements Queries {
  private final HttpClient http;
  private final String url;
  private final Map<String, String> headers;
  private final Duration timeout;

  public HttpQueries(HttpClient http, String url, Map<String, String> headers, Duration timeout) {
    this.http = http;
    this.url = url.replaceFirst("/+$", "");
    this.headers = headers;
    this.timeout = timeout;
  }

  @Override
  public CompletableFuture<Answer> instant(String query, Instant time) {
    return post("query", query, "&time=" + seconds(time.toEpochMilli()));
  }

  @Override
  public CompletableFuture<Answer> range(String query, Instant start, Instant end, Duration step) {
    return post(
        "query_range",
        query,
        "&start=%s&end=%s&step=%s"
            .formatted(
                seconds(start.toEpochMilli()),
                seconds(end.toEpochMilli()),
                seconds(step.toMillis())));
  }

  private CompletableFuture<Answer> post(String route, String query, String times) {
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
    CompletableFuture<HttpResponse<Optional<byte[]>>> call =
        http.sendAsync(request.build(), unused -> new BoundedBody());
    // The request's own timeout would end with the headers, and let a body trickle for ever.
    return call.handle((reply, failure) -> failure == null ? read(reply) : unanswered(failure))
        .completeOnTimeout(
            new Failed(
                Cause.TIMEOUT,
                "Prometheus at " + url + " did not answer within " + Durations.format(timeout)),
            timeout.toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete((answer, failure) -> call.cancel(true));
  }

  private Answer read(HttpResponse<Optional<byte[]>> reply) {
    return reply
        .body()
        .map(body -> Replies.read(url, reply.statusCode(), body))
        .orElseGet(
            () ->
                new Failed(
                    Cause.TOO_LARGE,
                    "the reply is larger than the limit of " + Limits.size(Replies.LARGEST)));
  }

  private Answer unanswered(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SSLException) {
        return new Failed(
            Cause.TLS, "TLS with Prometheus at " + url + " failed: " + Faults.describe(cause));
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

  /** Empty once the reply outgrows the limit. */
  private static final class BoundedBody implements HttpResponse.BodySubscriber<Optional<byte[]>> {
    private final CompletableFuture<Optional<byte[]>> body = new CompletableFuture<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private Flow.@Nullable Subscription subscription;

    @Override
    public CompletionStage<Optional<byte[]>> getBody() {
      return body;
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription = given;
      given.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      for (ByteBuffer buffer : buffers) {
        if (bytes.size() + buffer.remaining() > Replies.LARGEST) {
          body.complete(Optional.empty());
          requireNonNull(subscription).cancel();
          return;
        }
        byte[] part = new byte[buffer.remaining()];
        buffer.get(part);
        bytes.writeBytes(part);
      }
    }

    @Override
    public void onError(Throwable failure) {
      body.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      body.complete(Optional.of(bytes.toByteArray()));
    }
  }
}
