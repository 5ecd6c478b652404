package dev.slipway.common.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/** Where people reach the gateway: a scheme, a host and perhaps a port. */
public record PublicUrl(URI origin) {
  /** Reads the setting, so a service with a bad value does not start, and says why. */
  public static final class FromSetting implements Converter<PublicUrl> {
    private static final long serialVersionUID = 1;

    @Override
    public @Nullable PublicUrl convert(String value) {
      return value.isEmpty() ? null : of(value);
    }
  }

  public static PublicUrl of(String text) {
    URI url;
    try {
      url = new URI(text.strip());
    } catch (URISyntaxException e) {
      throw invalid(e.getReason().toLowerCase(Locale.ROOT));
    }
    String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    if (!scheme.matches("https?") || url.getHost() == null || url.getPort() > 65535) {
      throw invalid("it needs http or https, and a host");
    }
    if (url.getRawUserInfo() != null) {
      throw invalid("it must not hold a login");
    }
    if (!url.getRawPath().matches("/?")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw invalid("the gateway is served at the root, so nothing may follow the host and port");
    }
    // As a browser writes it in Origin.
    boolean usualPort = url.getPort() < 0 || url.getPort() == (scheme.equals("https") ? 443 : 80);
    String host = url.getHost().toLowerCase(Locale.ROOT);
    return new PublicUrl(
        URI.create(scheme + "://" + host + (usualPort ? "" : ":" + url.getPort())));
  }

  /** The address of a path such as {@code /console}. */
  public URI resolve(String path) {
    return origin.resolve(path);
  }

  @Override
  public String toString() {
    return origin.toString();
  }

  private static IllegalArgumentException invalid(String cause) {
    return new IllegalArgumentException(
        "SLIPWAY_PUBLIC_URL must be a URL such as https://slipway.example.com: " + cause);
  }
}
