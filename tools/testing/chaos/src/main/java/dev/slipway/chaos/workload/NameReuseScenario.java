package dev.slipway.chaos.workload;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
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
    user.withdraw("guest", "visit-" + (number - 1));
    user.delete(GUEST);
    create(number);
    user.awaitReady(GUEST);
    ClusterAwait.awaitConfigMaps(user, "guest", List.of("visit-" + number));
  }

  private void create(int visit) {
    user.apply(ChaosUser.template("guest.yaml", Map.of("VISIT", visit)));
  }
}
