package dev.slipway.helm.chart;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The credentials for a chart repository or a git server. A missing part is an empty string.
 *
 * @param authority the CA certificates, in PEM
 */
public record Login(String username, String password, String authority) {
  public static final Login NONE = new Login("", "", "");

  /**
   * Reads the keys {@code username}, {@code password} and {@code ca.crt} of a Secret, for calls to
   * this URL.
   *
   * @throws IllegalArgumentException with the rest of a sentence that begins with the Secret
   */
  public static Login of(String url, Function<String, Optional<String>> secret) {
    // A value that was made from a file ends in a line break.
    UnaryOperator<String> text = key -> secret.apply(key).orElse("").replaceFirst("[\r\n]+$", "");
    Login login =
        new Login(
            text.apply("username").strip(), text.apply("password"), text.apply("ca.crt").strip());
    if (login.equals(NONE) || login.username.isEmpty() != login.password.isEmpty()) {
      throw new IllegalArgumentException(
          "must have the keys username and password, or ca.crt, or all three");
    }
    if (!login.password.isEmpty() && NetworkAddresses.isClearText(url)) {
      throw new IllegalArgumentException(
          "has a password, which is not sent over http://; use https://");
    }
    if (!login.authority.isEmpty() && !holdsCertificates(login.authority)) {
      throw new IllegalArgumentException("has no certificate in PEM under ca.crt");
    }
    return login;
  }

  @Override
  public String toString() {
    return "Login[***]";
  }

  private static boolean holdsCertificates(String pem) {
    try {
      return !Pem.readCertificates(pem).isEmpty();
    } catch (PkiException e) {
      return false;
    }
  }
}
