package dev.slipway.simulator.cluster;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** A cluster endpoint on this machine. */
record LoopbackEndpoint(String host, int port) {
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|::1|127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");

  /** Returns the endpoint if its very text says that it is loopback. No name is looked up. */
  static Optional<LoopbackEndpoint> ifLoopback(String url) {
    try {
      URI uri = new URI(url);
      String host = Objects.toString(uri.getHost(), "").replaceAll("[\\[\\]]", "");
      return LOOPBACK.matcher(host).matches()
          ? Optional.of(new LoopbackEndpoint(host, uri.getPort() < 0 ? 443 : uri.getPort()))
          : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  boolean collidesWith(LoopbackEndpoint other) {
    return port == other.port
        && host.replace("localhost", "127.0.0.1")
            .equals(other.host.replace("localhost", "127.0.0.1"));
  }
}
