package dev.slipway.process;

import dev.slipway.model.NetworkAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.stream.Stream;

/** Refuses a host name that currently resolves to a link-local address. */
public final class ResolvedHosts {
  private ResolvedHosts() {}

  /** A name that is unknown here passes, since a proxy may know it. */
  public static void requireAllowed(String url) throws IOException {
    String host = NetworkAddresses.hostOf(url);
    try {
      check(host, InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      check(host);
    }
  }

  static void check(String host, InetAddress... addresses) throws IOException {
    if (NetworkAddresses.isLinkLocal(host)
        || Stream.of(addresses)
            .map(address -> address.getHostAddress().replaceFirst("%.*", ""))
            .anyMatch(NetworkAddresses::isLinkLocal)) {
      throw new IOException(host + " leads to a link-local address, which Slipway does not call");
    }
  }
}
