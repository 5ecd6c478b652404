package dev.slipway.reconciler.source.git;

import dev.slipway.process.ResolvedHosts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request of a fetch. Unlike JGit's own connection, it can be aborted while a server sends
 * slowly. The meter enforces timeouts, JGit follows redirects, and certificates are always checked.
 */
final class MeteredHttpConnection implements HttpConnection {
  private static final String ENCODING = "Content-Encoding";

  private final HttpClient client;
  private final URL url;
  private final FetchMeter meter;
  private final Map<String, String> headers = new HashMap<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private String method = "GET";
  private @Nullable HttpResponse<InputStream> response;

  MeteredHttpConnection(HttpClient client, URL url, FetchMeter meter) {
    this.client = client;
    this.url = url;
    this.meter = meter;
  }

  private HttpResponse<InputStream> response() throws IOException {
    if (response == null) {
      response = meter.waitFor(this::send);
    }
    return response;
  }

  private HttpResponse<InputStream> send() throws IOException {
    meter.check();
    // Each redirect comes by here too.
    ResolvedHosts.requireAllowed(url.toString());
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url.toString()));
    headers.forEach(request::header);
    if (!method.equals("GET")) {
      request.method(method, HttpRequest.BodyPublishers.ofByteArray(body.toByteArray()));
    }
    CompletableFuture<HttpResponse<InputStream>> call =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    meter.closeAtEnd(() -> call.cancel(true));
    try {
      HttpResponse<InputStream> answer = call.get();
      meter.closeAtEnd(answer.body());
      return answer;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ConnectException) {
        // This exception has no message of its own.
        throw new ConnectException(
            e.getCause().getCause() instanceof UnresolvedAddressException
                ? "the name " + url.getHost() + " is unknown"
                : "nothing accepts a connection at " + url.getAuthority());
      }
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the fetch was stopped");
    }
  }

  /** It is decompressed here, so that the meter sees what it grows to. */
  @Override
  public InputStream getInputStream() throws IOException {
    InputStream in = response().body();
    boolean zipped = response().headers().firstValue(ENCODING).orElse("").endsWith("gzip");
    return meter.received(zipped ? meter.waitFor(() -> new GZIPInputStream(in)) : in);
  }

  @Override
  public Map<String, List<String>> getHeaderFields() {
    return response == null ? Map.of() : response.headers().map();
  }

  @Override
  public List<String> getHeaderFields(String name) {
    return name.equalsIgnoreCase(ENCODING)
        ? List.of()
        : getHeaderFields().getOrDefault(name, List.of());
  }

  @Override
  public @Nullable String getHeaderField(String name) {
    return getHeaderFields(name).stream().findFirst().orElse(null);
  }

  @Override
  public @Nullable String getContentType() {
    return getHeaderField("Content-Type");
  }

  @Override
  public int getContentLength() {
    return -1;
  }

  @Override
  public int getResponseCode() throws IOException {
    return response().statusCode();
  }

  @Override
  public String getResponseMessage() {
    return "was the HTTP status";
  }

  @Override
  public void connect() throws IOException {
    var unused = response();
  }

  @Override
  public URL getURL() {
    return url;
  }

  @Override
  public void setRequestProperty(String name, String value) {
    headers.put(name, value);
  }

  @Override
  public void setRequestMethod(String name) {
    method = name;
  }

  @Override
  public String getRequestMethod() {
    return method;
  }

  @Override
  public OutputStream getOutputStream() {
    return body;
  }

  @Override
  public boolean usingProxy() {
    return false;
  }

  @Override
  public void setUseCaches(boolean use) {}

  @Override
  public void setConnectTimeout(int millis) {}

  @Override
  public void setReadTimeout(int millis) {}

  @Override
  public void setInstanceFollowRedirects(boolean follow) {}

  @Override
  public void setDoOutput(boolean output) {}

  @Override
  public void setFixedLengthStreamingMode(int length) {}

  @Override
  public void setChunkedStreamingMode(int length) {}

  @Override
  public void configure(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {}

  @Override
  public void setHostnameVerifier(HostnameVerifier verifier) {}
}
