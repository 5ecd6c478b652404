package dev.slipway.reconciler.remote;

import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import org.jspecify.annotations.Nullable;

/**
 * What is needed to call a server over HTTP.
 *
 * @param authorities in PEM; null for those of the system
 */
public record HttpLogin(@Nullable Account account, @Nullable String authorities) {
  public static final HttpLogin NONE = new HttpLogin(null, null);

  /** A token goes in the place of the password. */
  public record Account(String username, String password) {
    @Override
    public String toString() {
      return "Account";
    }
  }

  public static HttpLogin of(SecretValues secret) {
    String authorities = secret.find("ca.crt").orElse(null);
    if (authorities != null && !holdsCertificates(authorities)) {
      throw secret.fault("has no certificate in PEM under ca.crt");
    }
    if (secret.find("username").isPresent() || secret.find("password").isPresent()) {
      return new HttpLogin(
          new Account(secret.get("username"), secret.get("password")), authorities);
    }
    if (authorities == null) {
      throw secret.fault("needs the keys username and password, or ca.crt");
    }
    return new HttpLogin(null, authorities);
  }

  private static boolean holdsCertificates(String pem) {
    try {
      return !Pem.readCertificates(pem).isEmpty();
    } catch (PkiException e) {
      return false;
    }
  }
}
