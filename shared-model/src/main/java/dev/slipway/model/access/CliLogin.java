package dev.slipway.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Digests;

/**
 * The messages of {@code slipway login}. The CLI makes up a verifier, and sends its challenge. A
 * person signs in at the link, and carries the code from the browser to the CLI. Only code and
 * verifier together give a token, so following somebody's link gives that somebody nothing.
 */
public final class CliLogin {
  private CliLogin() {}

  /** Where to sign in. */
  public record LoginLink(String url) {}

  /** Asks for the token of a session. */
  public record LoginCode(String code, String verifier) {
    @Override
    public String toString() {
      return "LoginCode";
    }
  }

  /** The one answer that holds a session's value. */
  public record LoginToken(UserSession session, String token) {
    @Override
    public String toString() {
      return session.toString();
    }
  }

  public static String challengeOf(String verifier) {
    return Digests.sha256(verifier.getBytes(UTF_8));
  }
}
