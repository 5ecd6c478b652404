package dev.slipway.model;

import static java.util.stream.Collectors.joining;

import inet.ipaddr.IPAddressString;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rules for the forms of text that many fields share. */
public final class Formats {
  private static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
  private static final Pattern DNS_LABEL = Pattern.compile(LABEL);
  private static final Pattern DNS_NAME = Pattern.compile(LABEL + "(\\." + LABEL + ")*");
  private static final Pattern LABEL_WORD =
      Pattern.compile("[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?");
  private static final Pattern IPV4 = Pattern.compile("((0|[1-9]\\d{0,2})\\.){3}(0|[1-9]\\d{0,2})");
  private static final Pattern IPV6 = Pattern.compile("[0-9a-fA-F.]*:[0-9a-fA-F:.]+");
  private static final Pattern CIDR = Pattern.compile("([^/]+)/(0|[1-9]\\d{0,2})");

  private Formats() {}

  /** A resource's name. It is kept to 63 characters because it ends up in labels and host names. */
  public static void name(String text, Field field) {
    dnsName(text, 63, field);
  }

  /** The name of a Kubernetes object. */
  public static void objectName(String text, Field field) {
    dnsName(text, 253, field);
  }

  public static void dnsName(String text, int longest, Field field) {
    field.require(
        isDnsName(text, longest),
        "must be 1 to "
            + longest
            + " lower-case letters, digits, '-' or '.', and start and end with a letter or digit");
  }

  public static void namespace(String text, Field field) {
    field.require(
        text.length() <= 63 && DNS_LABEL.matcher(text).matches(),
        "must be 1 to 63 lower-case letters, digits or '-', and start and end with a letter or digit");
  }

  public static void labels(Map<String, String> labels, Field field) {
    keys(labels, field);
    labels.forEach(
        (key, value) ->
            field
                .at(key)
                .require(
                    value.isEmpty() || LABEL_WORD.matcher(value).matches(),
                    "must be at most 63 letters, digits, '-', '_' or '.', and start and end with a letter or digit"));
  }

  public static void labelValue(String text, Field field) {
    field.require(
        LABEL_WORD.matcher(text).matches(),
        "must be 1 to 63 letters, digits, '-', '_' or '.', and start and end with a letter or digit");
  }

  public static void description(@Nullable String text, Field field) {
    field.require(text == null || text.length() <= 2048, "must be at most 2048 characters");
  }

  /** The keys of labels or annotations. */
  public static void keys(Map<String, String> entries, Field field) {
    entries.keySet().forEach(key -> key(key, field.at(key)));
  }

  public static void key(String key, Field field) {
    int slash = key.indexOf('/');
    boolean prefixFits = slash < 0 || isDnsName(key.substring(0, slash), 253);
    field.require(
        prefixFits && LABEL_WORD.matcher(key.substring(slash + 1)).matches(),
        "is not a valid key: write an optional DNS name and '/', then at most 63 letters, digits, '-', '_' or '.'");
  }

  public static void host(String text, Field field) {
    boolean numeric = text.chars().allMatch(c -> c == '.' || Character.isDigit(c));
    field.require(
        isAddress(text) || (!numeric && isDnsName(text.toLowerCase(Locale.ROOT), 253)),
        "must be a host name or an IP address, with no scheme or port");
    notLinkLocal(text, field);
  }

  /** An IP address that Slipway dials. */
  public static void address(String text, Field field) {
    field.require(
        isAddress(text) && !new IPAddressString(text).isZero(),
        "must be an IP address, with no prefix length or port");
    notLinkLocal(text, field);
  }

  public static void notLinkLocal(String host, Field field) {
    field.require(!NetworkAddresses.isLinkLocal(host), "must not be a link-local address");
  }

  /** For the Secret that a URL is called with. */
  public static void loginFor(String url, Field secretRef) {
    secretRef.require(
        !NetworkAddresses.isClearText(url), "would be sent in clear text; use https://");
  }

  public static void cidr(String text, Field field) {
    field.require(isCidr(text), "must be in CIDR notation, such as 10.244.0.0/16");
  }

  public static boolean isCidr(String text) {
    Matcher parts = CIDR.matcher(text);
    return parts.matches() && isAddress(parts.group(1)) && new IPAddressString(text).isValid();
  }

  /**
   * A URL of one of these schemes. A password in it would reach topics and logs, so it is refused.
   */
  public static void url(String text, List<String> schemes, Field field) {
    URI url;
    try {
      url = new URI(text.replace(" ", "%20"));
    } catch (URISyntaxException e) {
      field.reject("is not a URL: " + e.getReason().toLowerCase(Locale.ROOT));
      return;
    }
    String authority = url.getRawAuthority();
    if (url.getScheme() == null || !schemes.contains(url.getScheme())) {
      field.reject(
          "must start with "
              + schemes.stream().map(scheme -> scheme + "://").collect(joining(" or ")));
    } else if (url.getScheme().equals("file")) {
      field.require(
          authority == null && !url.isOpaque(),
          "must name an absolute path, as file:///srv/repo does");
    } else if (authority == null) {
      field.reject("must name a host");
    } else {
      field.require(!authority.contains("@"), "must not hold a user name or password");
      notLinkLocal(NetworkAddresses.hostOf(text), field);
    }
  }

  public static void positive(Duration duration, Field field) {
    field.require(!duration.isZero(), "must be longer than 0s");
  }

  private static boolean isDnsName(String text, int longest) {
    return text.length() <= longest && DNS_NAME.matcher(text).matches();
  }

  // The library alone also takes ranges, wildcards and octal, which no server does.
  public static boolean isAddress(String text) {
    return text.length() <= 45
        && (IPV4.matcher(text).matches() || IPV6.matcher(text).matches())
        && new IPAddressString(text).isValid();
  }
}
