package dev.slipway.model;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a host's spelling alone says about where a call to it goes. No name is looked up. */
public final class NetworkAddresses {
  private static final Pattern HOST =
      Pattern.compile("(?:[a-zA-Z]+://)?(?:[^/@]*@)?(\\[[^]]*]|[^:/?#]*).*");

  private NetworkAddresses() {}

  /**
   * A cloud's metadata service listens on such an address, and gives its machine's keys to whoever
   * asks.
   */
  public static boolean isLinkLocal(String host) {
    return address(host).filter(IPAddress::isLinkLocal).isPresent();
  }

  /** Whether anyone on the way could read what is sent to this URL. */
  public static boolean isClearText(String url) {
    String host = hostOf(url);
    return url.toLowerCase(Locale.ROOT).startsWith("http://")
        && !host.equalsIgnoreCase("localhost")
        && address(host).filter(IPAddress::isLoopback).isEmpty();
  }

  /** One spelling for each IP address. Any other text stays as it is. */
  public static String canonical(String host) {
    return address(host).map(IPAddress::toCanonicalString).orElse(host);
  }

  /** Of a URL, or of git's {@code user@host:path}. */
  public static String hostOf(String url) {
    Matcher parts = HOST.matcher(url);
    return parts.matches() ? parts.group(1) : "";
  }

  /** In any spelling that a resolver takes, such as one number, or IPv4 within IPv6. */
  private static Optional<IPAddress> address(String host) {
    return Optional.of(host.replaceAll("^\\[|(%.*)?]$|\\.$", ""))
        .filter(text -> text.length() <= 64 && text.matches("[0-9a-fA-FxX.:]+"))
        .map(text -> new IPAddressString(text).getAddress())
        .map(
            found ->
                found.isIPv6() && found.toIPv6().isIPv4Mapped()
                    ? found.toIPv6().getEmbeddedIPv4Address()
                    : found);
  }
}
