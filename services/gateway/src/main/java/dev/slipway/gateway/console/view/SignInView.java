package dev.slipway.gateway.console.view;

import org.jspecify.annotations.Nullable;

/**
 * The sign-in page.
 *
 * @param tokenPath where its form goes
 * @param lacksPublicUrl there is an issuer, but no address for it to send people back to
 * @param failure why the last attempt failed
 */
public record SignInView(
    String tokenPath,
    @Nullable IssuerLink issuer,
    boolean lacksPublicUrl,
    @Nullable String failure) {
  /** Leads to the OIDC issuer. */
  public record IssuerLink(String name, String url) {}
}
