package dev.slipway.addons.helm;

import dev.slipway.common.kube.ManagementCluster;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.function.Function;

/** What a chart repository is called with. Each part is empty text if there is none. */
public record Login(String username, String password, String authority) {
  public static final Login NONE = new Login("", "", "");

  /**
   * Reads the keys {@code username}, {@code password} and {@code ca.crt}.
   *
   * @throws IllegalArgumentException saying which is missing
   */
  public static Login in(Secret secret) {
    Function<String, String> text = key -> ManagementCluster.value(secret, key).orElse("").strip();
    Login login = new Login(text.apply("username"), text.apply("password"), text.apply("ca.crt"));
    if (login.equals(NONE) || login.username.isEmpty() != login.password.isEmpty()) {
      throw new IllegalArgumentException(
          "the Secret "
              + secret.getMetadata().getName()
              + " must have the keys username and password, or ca.crt, or all three");
    }
    return login;
  }

  @Override
  public String toString() {
    return "Login[***]";
  }
}
