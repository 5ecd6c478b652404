package dev.slipway.gateway.identity;

import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.model.Digests;
import java.time.Instant;
import java.util.List;

/**
 * Someone as the issuer described them. Their roles are looked up anew for each request.
 *
 * @param source the {@link #sourceOf} under which the name and the groups were read
 */
public record OidcUser(String source, String name, List<String> groups) {
  /** Under another issuer or claim, the same name may be somebody else's. */
  static String sourceOf(AccessFile.Oidc settings) {
    return Digests.of(List.of(settings.issuer(), settings.userClaim(), settings.groupsClaim()));
  }

  Caller asCaller(AccessFile.Oidc settings, Caller.Via via, Instant until) {
    return new Caller("user:" + name, via, settings.grantsOf(name, groups), until);
  }
}
