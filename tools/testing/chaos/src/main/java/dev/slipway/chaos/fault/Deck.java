package dev.slipway.chaos.fault;

import dev.slipway.chaos.site.Side;
import dev.slipway.chaos.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The faults of one seed. They are dealt like cards, so every kind, and every service, has its turn
 * before any has another round.
 */
public final class Deck {
  private static final List<Fault.Kind> CARDS =
      Stream.of(Fault.Kind.values())
          .flatMap(kind -> Collections.nCopies(kind.cards, kind).stream())
          .toList();

  private final Random random;
  private final List<Fault.Kind> kinds = new ArrayList<>();
  private final List<String> services = new ArrayList<>();

  public Deck(long seed) {
    // Random's first numbers differ little between small seeds.
    random = new Random(new Random(seed).nextLong());
  }

  public Fault deal() {
    Fault.Kind kind = draw(kinds, CARDS);
    return new Fault(
        kind,
        draw(services, Site.SERVICES),
        random.nextBoolean() ? Side.FIRST : Side.SECOND,
        Duration.ofMillis(random.nextLong(kind.leastSeconds * 1000L, kind.mostSeconds * 1000L)),
        random.nextLong());
  }

  private <T> T draw(List<T> left, List<T> all) {
    if (left.isEmpty()) {
      left.addAll(all);
    }
    return left.remove(random.nextInt(left.size()));
  }
}
