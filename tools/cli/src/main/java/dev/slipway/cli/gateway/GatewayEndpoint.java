package dev.slipway.cli.gateway;

import dev.slipway.cli.failure.CommandFailure;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/**
 * Where a gateway is, and the token that it takes.
 *
 * @param token empty for the routes that need none
 * @param fromLogin both come from {@code slipway login}, and not from variables
 */
public record GatewayEndpoint(String url, String token, boolean fromLogin) {
  private static final Pattern HEADER_WORD = Pattern.compile("\\p{Graph}+");

  /** Checks both without quoting either: a mistyped value may be the token. */
  public static GatewayEndpoint of(String url, String token) {
    String server = serverUrl(url, "SLIPWAY_URL");
    if (!isToken(token)) {
      throw new CommandFailure(
          "SLIPWAY_TOKEN must be one word of ASCII, with no space or line break");
    }
    return new GatewayEndpoint(server, token, false);
  }

  /** Checks a gateway's URL, and drops a slash at its end. A failure calls it by {@code name}. */
  public static String serverUrl(String url, String name) {
    if (!isServerUrl(url)) {
      throw new CommandFailure(
          name
              + " must look like https://HOST or http://127.0.0.1:PORT, with no user name, password or query");
    }
    return url.replaceAll("/+$", "");
  }

  static boolean isToken(String text) {
    return HEADER_WORD.matcher(text).matches();
  }

  static boolean isServerUrl(String text) {
    try {
      URI url = new URI(text);
      return ("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
          && url.getHost() != null
          && url.getPort() <= 65535
          && url.getRawUserInfo() == null
          && url.getRawQuery() == null
          && url.getRawFragment() == null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return url;
  }
}
