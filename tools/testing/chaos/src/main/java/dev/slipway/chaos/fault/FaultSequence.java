package dev.slipway.chaos.fault;

import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.ReplicaGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The faults of one seed. Kinds and services are drawn without replacement, so each comes up once
 * before any repeats.
 */
public final class FaultSequence {

  private final Random random;
  private final List<ChaosFault.Kind> kinds = new ArrayList<>();
  private final List<String> services = new ArrayList<>();

  public FaultSequence(long seed) {
    // Random's first numbers differ little between small seeds.
    random = new Random(new Random(seed).nextLong());
  }

  public ChaosFault next() {
    ChaosFault.Kind kind = draw(kinds, List.of(ChaosFault.Kind.values()));
    return new ChaosFault(
        kind,
        draw(services, ChaosSite.SERVICES),
        random.nextBoolean() ? ReplicaGroup.FIRST : ReplicaGroup.SECOND,
        Duration.ofMillis(random.nextLong(kind.minSeconds * 1000L, kind.maxSeconds * 1000L)),
        random.nextLong());
  }

  private <T> T draw(List<T> left, List<T> all) {
    if (left.isEmpty()) {
      left.addAll(all);
    }
    return left.remove(random.nextInt(left.size()));
  }
}
