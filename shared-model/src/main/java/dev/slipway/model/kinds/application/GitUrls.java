package dev.slipway.model.kinds.application;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.NetworkAddresses;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The ways in which a git repository's address is written. */
public final class GitUrls {
  private static final String USER = "[A-Za-z0-9_][-A-Za-z0-9_.]*@";
  private static final String HOST = "([A-Za-z0-9][-A-Za-z0-9_.]*|\\[[0-9A-Fa-f:.]+])";
  private static final Pattern SCP = Pattern.compile(USER + HOST + ":(\\S.*)");
  private static final Pattern SSH = Pattern.compile("ssh://" + USER + HOST + "(?::\\d{1,5})?/.+");
  private static final Pattern URL =
      Pattern.compile("[a-z]+://(?:[^/@]*@)?" + HOST + "(?::\\d+)?/(.*)");

  private GitUrls() {}

  public static boolean isSsh(String url) {
    return url.startsWith("ssh://") || SCP.matcher(url).matches();
  }

  /** The host and path, which are the same in a repository's HTTPS and SSH addresses. */
  public static Optional<String> repository(String url) {
    return Stream.of(URL, SCP)
        .map(form -> form.matcher(url))
        .filter(Matcher::matches)
        .findFirst()
        .map(
            parts ->
                parts.group(1) + "/" + parts.group(2).replaceAll("^/+|\\.git/*+$|(?<!/)/++$", ""))
        .map(name -> name.replace("%20", " ").toLowerCase(Locale.ROOT));
  }

  public static void check(String url, Field field) {
    if (url.startsWith("ssh://")) {
      field.require(
          SSH.matcher(url).matches(),
          "must name a user, a host and a path, and no password, as ssh://git@host/shop.git does");
    } else if (!isSsh(url)) {
      Formats.url(url, List.of("https", "http", "ssh", "file"), field);
    }
    if (isSsh(url)) {
      Formats.notLinkLocal(NetworkAddresses.hostOf(url), field);
    }
  }
}
