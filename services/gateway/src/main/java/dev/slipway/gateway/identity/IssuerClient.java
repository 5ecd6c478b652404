package dev.slipway.gateway.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import dev.slipway.gateway.access.AccessFile;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Tls;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Calls the OIDC issuer. Each reply has a size limit and an overall deadline. */
final class IssuerClient {
  static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_REPLY_BYTES = 1024 * 1024;

  private final String issuer;
  private final HttpClient http;

  IssuerClient(AccessFile.Oidc settings) {
    this.issuer = settings.issuer();
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .followRedirects(HttpClient.Redirect.NORMAL);
    try {
      Optional.ofNullable(settings.ca()).map(Tls::context).ifPresent(builder::sslContext);
    } catch (PkiException e) {
      throw new IllegalArgumentException(
          "SLIPWAY_ACCESS_FILE: oidc.ca: must be PEM certificates", e);
    }
    this.http = builder.build();
  }

  URI discoveryUrl() {
    return URI.create(issuer.replaceAll("/$", "") + "/.well-known/openid-configuration");
  }

  /** The issuer's discovery document. */
  JsonNode discover() throws IOException {
    JsonNode document = Json.mapper().readTree(get(discoveryUrl()));
    if (!document.path("issuer").asText().equals(issuer)) {
      throw new IOException("its discovery document names the issuer " + document.path("issuer"));
    }
    return document;
  }

  /** An address in a discovery document, such as {@code jwks_uri}. */
  static URI endpoint(JsonNode discovery, String name) throws IOException {
    String url = discovery.path(name).asText();
    if (!AccessFile.Oidc.isSafeForKeys(url)) {
      throw new IOException("the " + name + " of its discovery document is no https:// URL");
    }
    return URI.create(url);
  }

  String get(URI url) throws IOException {
    HTTPResponse reply = send(HttpRequest.newBuilder(url));
    if (!reply.indicatesSuccess()) {
      throw new IOException(url + " answers with HTTP " + reply.getStatusCode());
    }
    return reply.getBody();
  }

  HTTPResponse post(HTTPRequest request) throws IOException {
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(request.getURI())
            .POST(HttpRequest.BodyPublishers.ofString(request.getBody()));
    request
        .getHeaderMap()
        .forEach((name, values) -> values.forEach(value -> builder.header(name, value)));
    return send(builder);
  }

  private HTTPResponse send(HttpRequest.Builder request) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Future<HttpResponse<Void>> exchange =
        http.sendAsync(
            request.setHeader("Accept", "application/json, */*").build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part -> {
                  part.ifPresent(body::writeBytes);
                  if (body.size() > MAX_REPLY_BYTES) {
                    throw new IllegalStateException("its reply is larger than 1 MiB");
                  }
                }));
    try {
      HttpResponse<Void> head = exchange.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      HTTPResponse reply = new HTTPResponse(head.statusCode());
      head.headers()
          .firstValue("Content-Type")
          .ifPresent(type -> reply.setHeader("Content-Type", type));
      reply.setBody(body.toString(UTF_8));
      return reply;
    } catch (ExecutionException e) {
      throw new IOException(ErrorMessages.describe(requireNonNullElse(e.getCause(), e)));
    } catch (TimeoutException e) {
      throw new IOException("it did not answer in " + TIMEOUT.toSeconds() + " s");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted");
    } finally {
      exchange.cancel(true);
    }
  }
}
