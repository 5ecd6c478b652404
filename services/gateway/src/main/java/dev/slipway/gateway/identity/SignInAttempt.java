package dev.slipway.gateway.identity;

import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.Nonce;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The random values of one trip to the issuer. The browser keeps them, so any gateway can take the
 * callback, and nobody makes the gateway store anything before signing in.
 */
public record SignInAttempt(State state, Nonce nonce, CodeVerifier verifier) {
  private static final Pattern TEXT = Pattern.compile("([-\\w]{43})~([-\\w]{43})~([-\\w]{43})");

  public static SignInAttempt random() {
    return new SignInAttempt(new State(), new Nonce(), new CodeVerifier());
  }

  public static Optional<SignInAttempt> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches()
        ? Optional.of(
            new SignInAttempt(
                new State(parts.group(1)),
                new Nonce(parts.group(2)),
                new CodeVerifier(parts.group(3))))
        : Optional.empty();
  }

  public String text() {
    return String.join("~", state.getValue(), nonce.getValue(), verifier.getValue());
  }
}
