package dev.slipway.chaos.workload;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Deletes an Application and reuses its name, so that replayed records carry an outdated uid. */
record NameReuseScenario(ChaosUser user) implements UserScenario {
  private static final ResourceKey GUEST = ChaosUser.key(Kinds.APPLICATION, "guest");

  @Override
  public void begin() {
    create(0);
  }

  @Override
  public void round(int number) {
    user.journal()
        .add(
            new UserEvent.Withdrawn(
                ApplyRef.of("ConfigMap", null, "guest", "visit-" + (number - 1)), Instant.now()));
    user.delete(GUEST);
    create(number);
    user.awaitReady(GUEST);
    ClusterAwait.awaitConfigMaps(user, "guest", List.of("visit-" + number));
  }

  private void create(int visit) {
    user.apply(ChaosUser.template("guest.yaml", Map.of("VISIT", visit)));
  }
}
