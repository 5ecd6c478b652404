package dev.slipway.chaos.work;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Deletes an Application and uses its name again, so that old records are about another thing. */
record Guests(User user) implements Chore {
  private static final ResourceKey GUEST = User.key(Kinds.APPLICATION, "guest");

  @Override
  public void begin() {
    arrive(0);
  }

  @Override
  public void round(int number) {
    user.journal()
        .add(
            new Entry.Withdrawn(
                ApplyRef.of("ConfigMap", null, "guest", "visit-" + (number - 1)), Instant.now()));
    user.delete(GUEST);
    arrive(number);
    user.awaitReady(GUEST);
    InCluster.awaitConfigMaps(user, "guest", List.of("visit-" + number));
  }

  private void arrive(int visit) {
    user.apply(User.template("guest.yaml", Map.of("VISIT", visit)));
  }
}
