package dev.slipway.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/** Asks a local server whether it is ready. No probe goes through a proxy. */
public final class Probes {
  private static final int TIMEOUT_MILLIS = 3_000;

  private Probes() {}

  /** Says whether a GET is answered with 200. */
  public static boolean http(URI url) {
    return get(url, connection -> {});
  }

  /** The same, with basic authentication. */
  public static boolean http(URI url, String user, String password) {
    String login = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    return get(url, connection -> connection.setRequestProperty("Authorization", "Basic " + login));
  }

  /** Says whether a GET over TLS is answered with 200. */
  public static boolean https(URI url, SSLSocketFactory tls) {
    return get(url, connection -> ((HttpsURLConnection) connection).setSSLSocketFactory(tls));
  }

  /** Sends a request to a port on 127.0.0.1 and returns the start of the answer, or no bytes. */
  public static byte[] exchange(int port, byte[] request, int answerLength) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(Loopback.at(port), TIMEOUT_MILLIS);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.getOutputStream().write(request);
      return socket.getInputStream().readNBytes(answerLength);
    } catch (IOException notListening) {
      return new byte[0];
    }
  }

  private static boolean get(URI url, Consumer<HttpURLConnection> setUp) {
    try {
      var connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
      try {
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        setUp.accept(connection);
        try (InputStream body = connection.getInputStream()) {
          body.readAllBytes();
        }
        return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
      } finally {
        connection.disconnect();
      }
    } catch (IOException notReady) {
      return false;
    }
  }
}
