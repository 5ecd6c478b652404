package dev.slipway.cli.gateway;

import dev.slipway.cli.failure.CommandFailure;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** Where a gateway is, and the token that it takes. */
public record GatewayEndpoint(String url, String token) {
  private static final Pattern HEADER_WORD = Pattern.compile("\\p{Graph}+");

  /** Checks both without quoting either: a mistyped value may be the token. */
  public static GatewayEndpoint of(String url, String token) {
    if (!isServerUrl(url)) {
      throw new CommandFailure(
          "SLIPWAY_URL must look like https://HOST or http://127.0.0.1:PORT, with no user name, password or query");
    }
    if (!HEADER_WORD.matcher(token).matches()) {
      throw new CommandFailure(
          "SLIPWAY_TOKEN must be one word of ASCII, with no space or line break");
    }
    return new GatewayEndpoint(url.replaceAll("/+$", ""), token);
  }

  private static boolean isServerUrl(String text) {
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
