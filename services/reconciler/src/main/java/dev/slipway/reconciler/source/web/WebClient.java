package dev.slipway.reconciler.source.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.helm.chart.Login;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.ResolvedHosts;
import dev.slipway.reconciler.source.HttpClients;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** The requests of one download. They share a deadline, and each reply has a size limit. */
final class WebClient {
  private static final int MOST_REDIRECTS = 10;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /** A server's answer. */
  static final class Reply {
    final int status;
    final HttpHeaders headers;
    final byte[] body;

    Reply(int status, HttpHeaders headers, byte[] body) {
      this.status = status;
      this.headers = headers;
      this.body = body;
    }

    Reply orThrow(String what) throws IOException {
      if (status != HttpURLConnection.HTTP_OK) {
        throw new IOException(
            "the server answers the request for " + what + " with the HTTP status " + status);
      }
      return this;
    }
  }

  private final String host;
  private final Login login;
  private final ReadLimits limits;
  private final long start = System.nanoTime();

  /** The login's CA is trusted for this host alone. */
  WebClient(String host, Login login, ReadLimits limits) {
    this.host = host;
    this.login = login;
    this.limits = limits;
  }

  /** The header for the login, if it has a password. */
  Map<String, String> basicLogin() {
    byte[] account = (login.username() + ":" + login.password()).getBytes(UTF_8);
    return login.username().isEmpty()
        ? Map.of()
        : Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(account));
  }

  /** Follows redirects, but takes no credentials to another server, and never leaves TLS. */
  Reply get(URI first, Map<String, String> headers) throws IOException {
    URI url = first;
    Map<String, String> sent = new HashMap<>(headers);
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      Reply reply = send(url, sent);
      Optional<String> next = reply.headers.firstValue("Location");
      if (!REDIRECTS.contains(reply.status) || next.isEmpty()) {
        return reply;
      }
      url = url.resolve(next.get());
      if (!"https".equals(url.getScheme()) && !first.getScheme().equals(url.getScheme())) {
        throw new IOException("the server redirects to an address without TLS");
      }
      if (!first.getRawAuthority().equalsIgnoreCase(url.getRawAuthority())) {
        sent.remove("Authorization");
      }
    }
    throw new IOException("the server redirects more than " + MOST_REDIRECTS + " times");
  }

  private Reply send(URI url, Map<String, String> headers) throws IOException {
    ResolvedHosts.requireAllowed(url.toString());
    HttpRequest.Builder request = HttpRequest.newBuilder(url);
    headers.forEach(request::header);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> tooLarge = new CompletableFuture<>();
    Consumer<Optional<byte[]>> reader =
        part -> {
          if (body.size() + (long) part.map(bytes -> bytes.length).orElse(0)
              > limits.amount(Limit.CHART_BYTES)) {
            tooLarge.completeExceptionally(
                new IOException(limits.passed(Limit.CHART_BYTES, "its reply").message()));
          } else {
            part.ifPresent(body::writeBytes);
          }
        };
    CompletableFuture<HttpResponse<Void>> call =
        HttpClients.of(url.getHost(), host.equals(url.getHost()) ? login.authority() : "")
            .sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArrayConsumer(reader));
    try {
      long left = limits.time(Limit.CHART_TIME).toNanos() - (System.nanoTime() - start);
      HttpResponse<Void> response =
          tooLarge.applyToEither(call, same -> same).get(left, TimeUnit.NANOSECONDS);
      return new Reply(response.statusCode(), response.headers(), body.toByteArray());
    } catch (TimeoutException e) {
      throw new IOException(limits.passed(Limit.CHART_TIME, "the download").message());
    } catch (ExecutionException e) {
      // That exception has no message of its own.
      throw new IOException(
          e.getCause() instanceof ConnectException
              ? "nothing accepts a connection at " + url.getAuthority()
              : ErrorMessages.describe(requireNonNull(e.getCause())));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the download was stopped");
    } finally {
      call.cancel(true);
    }
  }
}
