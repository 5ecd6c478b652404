package dev.slipway.gateway.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The page to come back to after signing in, with its query. Anyone can write a link, so it is
 * always a page of the console.
 */
record ReturnPath(String value) {
  /** It must fit a cookie, in base64. */
  private static final int LONGEST = 2500;

  private static final Pattern PAGE = Pattern.compile("/console(/[-.:%\\w/]*)?(\\?[!-~]*)?");
  private static final Pattern NO_PAGE =
      Pattern.compile("(?i)[^?]*/(\\.|%2e).*|/console/(sign-in|sign-out|oidc|assets).*");

  /** Anything else leads to the overview. */
  static ReturnPath of(@Nullable String asked) {
    return new ReturnPath(
        asked != null
                && asked.length() <= LONGEST
                && PAGE.matcher(asked).matches()
                && !NO_PAGE.matcher(asked).matches()
            ? asked
            : BrowserRequests.HOME);
  }

  /** The address of a step of signing in, which passes this page on. */
  String through(String path) {
    return value.equals(BrowserRequests.HOME)
        ? path
        : path + "?next=" + URLEncoder.encode(value, UTF_8);
  }
}
