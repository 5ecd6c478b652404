package dev.slipway.gateway.identity;

import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.specs.SpecStore;

/** The sessions of a database, as a gateway with another access file sees them. */
public final class RestartedGateway {
  private final UserSessions sessions;

  public RestartedGateway(SpecStore specs, String accessFile) {
    this.sessions = new UserSessions(specs, AccessFile.parse(accessFile));
  }

  public Caller callerOf(String token) {
    return sessions.ofCli(token, Caller.Via.REST).orElseThrow();
  }
}
